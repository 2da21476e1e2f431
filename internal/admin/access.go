package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// contentPolicy lets the page load its own files and nothing else. With Trusted
// Types and no policy for them, the browser refuses to parse any string as HTML.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// protect stands in front of everything that the console serves.
func (o Options) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case !o.ownHost(r.Host):
			const message = "The console does not answer to this Host. Use localhost, or the address in --admin-listen."
			http.Error(w, message, http.StatusForbidden)
		case !ownOrigin(r):
			http.Error(w, "The console does not answer other sites.", http.StatusForbidden)
		case !o.authorized(r):
			header.Set("WWW-Authenticate", `Basic realm="llmproxy: any name, and the admin token as password", charset="UTF-8"`)
			http.Error(w, "Give LLMPROXY_ADMIN_TOKEN as the password, with any user name, or as a Bearer token.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// ownHost refuses the names that a stranger's DNS could point at us. The port is
// free, since tunnels change it; so is an address off loopback, since NAT does.
func (o Options) ownHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || !o.Bound.IsLoopback()
	}
	return strings.EqualFold(host, "localhost") || host != "" && strings.EqualFold(host, o.Host)
}

// ownOrigin lets another site link to the page, and do nothing else.
func ownOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return site == "" || site == "none" || site == "same-origin" || r.URL.Path == "/"
}

// authorized takes Basic, which browsers ask for by themselves, and Bearer. A
// cookie would also go to every other port of the host.
func (o Options) authorized(r *http.Request) bool {
	if o.Token == "" {
		return true
	}
	_, given, _ := r.BasicAuth()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = token
	}
	// Hashed, so that the time does not tell the length either.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(o.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

package admin_test

import (
	"encoding/base64"
	"net"
	"net/http"
	"strings"
	"testing"

	"llmproxy/internal/admin"
)

// consoleAnswers checks every door of the console, and that the probes stay open.
func (r *rig) consoleAnswers(status int, headers ...string) {
	r.t.Helper()
	doors := []string{"GET /", "GET /main.js", "GET /api/overview", "GET /api/decisions", "GET /api/findings", "POST /api/try"}
	for _, door := range doors {
		method, path, _ := strings.Cut(door, " ")
		if got := r.ask(method, path, "", headers...).Code; got != status {
			r.t.Fatalf("%s with %q: status %d, want %d", door, headers, got, status)
		}
	}
	for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
		same(r.t, r.ask(http.MethodGet, path, "", headers...).Code, http.StatusOK)
	}
}

func basic(credentials string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))
}

func TestAForeignHostOrOriginIsRefused(t *testing.T) {
	r := newRig(t, "", onLoopback())
	for _, host := range []string{"localhost", "LOCALHOST:9000", "127.0.0.1:8081", "[::1]:8081"} {
		r.consoleAnswers(http.StatusOK, "Host", host, "Origin", "http://"+host)
	}
	for _, host := range []string{"evil.example:8081", "localhost.evil.example", "127.0.0.1.evil.example:8081", "192.0.2.1:8081", ":8081"} {
		r.consoleAnswers(http.StatusForbidden, "Host", host)
	}
	for _, origin := range []string{"http://evil.example", "null", "http://localhost:3000", "http://localhost:8081.evil.example"} {
		r.consoleAnswers(http.StatusForbidden, "Origin", origin)
	}
	same(t, r.ask(http.MethodGet, "/", "", "Sec-Fetch-Site", "cross-site").Code, http.StatusOK)
	same(t, r.ask(http.MethodGet, "/api/decisions", "", "Sec-Fetch-Site", "cross-site").Code, http.StatusForbidden)
}

func TestOffLoopbackTheConsoleIsOffWithoutAToken(t *testing.T) {
	r := newRig(t, "", admin.Options{Bound: net.IPv6unspecified})
	r.consoleAnswers(http.StatusNotFound)
	r.consoleAnswers(http.StatusNotFound, "Authorization", "Bearer ")
	contains(t, r.ask(http.MethodGet, "/", "").Body.String(), "LLMPROXY_ADMIN_TOKEN")
}

func TestATokenThatIsSetIsAlwaysRequired(t *testing.T) {
	for _, bound := range []net.IP{net.IPv6loopback, net.IPv4zero} {
		r := newRig(t, "", admin.Options{Host: "guard.example", Bound: bound, Token: "s3:cret"})
		for _, wrong := range []string{"", "Bearer", "Bearer ", "Bearer s3", "Bearer s3:cret2", "s3:cret", basic("me:"), basic("s3:cret")} {
			r.consoleAnswers(http.StatusUnauthorized, "Authorization", wrong)
		}
		for _, right := range []string{"Bearer s3:cret", "bearer s3:cret", basic("me:s3:cret"), basic(":s3:cret")} {
			r.consoleAnswers(http.StatusOK, "Authorization", right)
		}
		r.consoleAnswers(http.StatusOK, "Authorization", "Bearer s3:cret", "Host", "guard.example:8081")
		r.consoleAnswers(http.StatusForbidden, "Authorization", "Bearer s3:cret", "Host", "evil.example")
		r.consoleAnswers(http.StatusForbidden, "Authorization", "Bearer s3:cret", "Origin", "http://evil.example")
		refused := r.ask(http.MethodGet, "/?token=s3:cret", "")
		same(t, refused.Code, http.StatusUnauthorized)
		contains(t, refused.Header().Get("WWW-Authenticate"), "Basic")
	}
}

func TestOffLoopbackAnyAddressIsOurs(t *testing.T) {
	r := newRig(t, "", admin.Options{Bound: net.IPv4zero, Token: "t"})
	r.consoleAnswers(http.StatusOK, "Authorization", "Bearer t", "Host", "192.0.2.1:18081")
}

func TestEveryAnswerHasTheContentPolicy(t *testing.T) {
	r := newRig(t, "", onLoopback())
	for _, path := range []string{"/", "/icon.svg", "/missing", "/api/decisions", "/api/decisions?show=<b>"} {
		header := r.ask(http.MethodGet, path, "").Header()
		contains(t, header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'", "trusted-types 'none'")
		same(t, strings.Contains(header.Get("Content-Security-Policy"), "unsafe"), false)
		same(t, header.Get("X-Content-Type-Options"), "nosniff")
	}
	same(t, r.ask(http.MethodGet, "/api/decisions", "").Header().Get("Cache-Control"), "no-store")
}

// Package upstream finds where a request goes, and makes calls there within the route's timeout.
package upstream

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/wire"
)

// Target is where a request goes.
type Target struct {
	Route *policy.Route
	URL   *url.URL
	// Path is the upstream's path as the most lenient server would read it.
	Path string
	// prefix is the part of the client's path that the upstream's own path replaces.
	prefix string
}

// Resolve picks the route after dot segments are resolved, so that none is left
// to climb out of the upstream's path.
func Resolve(p *policy.Policy, requested *url.URL, header http.Header) (Target, error) {
	escaped, plain, ok := segments(requested.EscapedPath())
	if !ok {
		return Target{}, wire.NewError(http.StatusBadRequest, "invalid_path", "the path hides a .. segment, or a slash inside ;parameters")
	}
	route, n := p.Match(plain)
	if rooted := rootedRoute(p, route); rooted != nil && apis.OwnsPath(lenient(strings.Join(plain, "/")), requested.Query(), header) {
		route, n = rooted, 0
	}
	if route == nil {
		return Target{}, wire.NewError(http.StatusNotFound, "no_route", "no route has a prefix of this path; check the base URL")
	}
	to := *route.Upstream
	to.RawPath = strings.Join(slices.Concat([]string{to.EscapedPath()}, escaped[n:]), "/")
	to.Path = strings.Join(slices.Concat([]string{to.Path}, plain[n:]), "/")
	if strings.HasSuffix(requested.EscapedPath(), "/") {
		to.Path, to.RawPath = to.Path+"/", to.RawPath+"/"
	}
	if to.RawQuery != "" && requested.RawQuery != "" {
		to.RawQuery += "&"
	}
	to.RawQuery += requested.RawQuery
	target := Target{Route: route, URL: &to, Path: lenient(to.Path)}
	if n > 0 {
		target.prefix = route.Prefix
	}
	return target, nil
}

// rootedRoute returns the route that forwards Gemini's and Ollama's own paths whole: the one whose
// prefix is /v1, if its upstream has no path. It takes nothing from another route that matched.
func rootedRoute(p *policy.Policy, matched *policy.Route) *policy.Route {
	route, n := p.Match([]string{"v1"})
	if n != 1 || route.Upstream.Path != "" || matched != nil && matched != route {
		return nil
	}
	return route
}

// segments splits a path, and gives each segment as sent and decoded. It fails
// where the upstream might read one of them as another path.
func segments(escapedPath string) (escaped, plain []string, ok bool) {
	for segment := range strings.SplitSeq(escapedPath, "/") {
		decoded, _ := url.PathUnescape(segment) // EscapedPath is always valid.
		switch {
		case decoded == "" || decoded == ".":
		case decoded == "..":
			last := max(0, len(plain)-1)
			escaped, plain = escaped[:last], plain[:last]
		case ambiguous(decoded):
			return nil, nil, false
		default:
			escaped, plain = append(escaped, segment), append(plain, decoded)
		}
	}
	return escaped, plain, true
}

// againDecoded is what matters of a second decoding. net/url would give up at a
// stray percent sign, and most servers do not.
var againDecoded = strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", "%3b", ";")

// ambiguous allows for servers that decode twice, split at a backslash or drop
// ;parameters, before or after they decode.
func ambiguous(segment string) bool {
	if !strings.ContainsAny(segment, `%/\;`) {
		return false
	}
	segment = againDecoded.Replace(strings.ToLower(segment))
	_, parameters, _ := strings.Cut(segment, ";")
	return strings.Contains(parameters, "/") ||
		slices.Contains(strings.FieldsFunc(segment, func(c rune) bool { return c == '/' || c == ';' }), "..")
}

func lenient(decodedPath string) string {
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(decodedPath, `\`, "/")), "/")
	for i, part := range parts {
		parts[i], _, _ = strings.Cut(part, ";")
	}
	return path.Clean("/" + strings.Join(parts, "/"))
}

// Redirected returns the path on our route that leads to location, if there is one.
func (t Target) Redirected(location string) (string, bool) {
	to, err := t.URL.Parse(location)
	if err != nil || to.Scheme != t.URL.Scheme || to.Host != t.URL.Host {
		return "", false
	}
	rest, ok := strings.CutPrefix(to.EscapedPath(), t.Route.Upstream.EscapedPath()+"/")
	ours := t.prefix + "/" + strings.TrimLeft(rest, "/")
	if to.RawQuery != "" {
		ours += "?" + to.RawQuery
	}
	return ours, ok
}

// HideQuery keeps the query of the route's upstream, which may hold a key, out of
// the addresses in a reply. We add it again to any request that follows one.
func (t Target) HideQuery(response *http.Response) {
	if t.Route.Upstream.RawQuery == "" {
		return
	}
	for _, name := range [...]string{"Location", "Content-Location", "Operation-Location"} {
		address, query, _ := strings.Cut(response.Header.Get(name), "?")
		all := strings.Split(query, "&")
		if kept := slices.DeleteFunc(slices.Clone(all), t.reveals); len(kept) < len(all) {
			response.Header.Set(name, strings.TrimSuffix(address+"?"+strings.Join(kept, "&"), "?"))
			if response.StatusCode/100 == 3 {
				ReplaceBody(response, nil) // It repeats the address.
			}
		}
	}
}

// reveals reports whether a parameter is one of the upstream's own, or holds the value of one, as in "next=/v1%3Fkey%3D…".
func (t Target) reveals(parameter string) bool {
	const shortestKey = 8
	once, _ := url.QueryUnescape(parameter)
	twice, _ := url.QueryUnescape(once)
	for name, values := range t.Route.Upstream.Query() {
		for _, value := range values {
			if once == name+"="+value || len(value) >= shortestKey && strings.Contains(parameter+" "+once+" "+twice, value) {
				return true
			}
		}
	}
	return false
}

package wire

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// ModelMethod splits the end of a path in Google's style, as in "/v1/models/gemini-3-pro:generateContent".
// method is "" if the path has none.
func ModelMethod(p string) (model, method string) {
	last := path.Base(p)
	if colon := strings.LastIndexByte(last, ':'); colon >= 0 {
		return last[:colon], last[colon+1:]
	}
	return last, ""
}

// WithMethod returns such a URL for another method, whose reply is plain JSON, and for another model unless that is "".
func WithMethod(client *url.URL, model, method string) *url.URL {
	to := *client
	if own, _ := ModelMethod(to.Path); model == "" || strings.EqualFold(model, own) {
		model = own
	}
	to.Path, to.RawPath = path.Join(path.Dir(path.Clean(to.Path)), path.Base(model)+":"+method), ""
	isAlt := func(parameter string) bool { return altOf(parameter) != "" }
	to.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(to.RawQuery, "&"), isAlt), "&")
	return &to
}

// AsksForSSE reports whether the query of such a URL asks for server-sent events.
func AsksForSSE(query string) bool {
	return slices.ContainsFunc(strings.Split(query, "&"), func(parameter string) bool { return strings.HasPrefix(altOf(parameter), "sse") })
}

// altOf returns the value of a parameter if it is "alt", which chooses the form of the reply.
func altOf(parameter string) string {
	decoded, _ := url.QueryUnescape(parameter)
	if name, value, _ := strings.Cut(strings.ToLower(decoded), "="); name == "alt" || name == "$alt" {
		return value
	}
	return ""
}

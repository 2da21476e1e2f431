package recording

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
)

const redacted = `"[REDACTED]"`

// withoutCredentials returns a request without the credentials that its settings hold: those of
// MCP servers, search indexes and gateways. The conversation and the tools' schemas stay as they are.
// It returns nil for a body that is not a JSON object, since it cannot find them there.
func withoutCredentials(body []byte) []byte {
	body = wire.TrimMark(body)
	request, err := jsondoc.Parse(body)
	if err != nil {
		return nil
	}
	r := redactor{body: body}
	r.settings(request)
	if r.done == 0 {
		return body
	}
	return append(r.out, body[r.done:]...)
}

// redactor copies a body to out, as far as done.
type redactor struct {
	body, out []byte
	done      int
}

// settings goes by the names of keys alone, so that it serves every API, and vendors' own fields too.
func (r *redactor) settings(object jsondoc.Value) {
	for key, value := range object.Entries() {
		switch name := plainName(key); {
		case name == "properties": // A schema names a tool's arguments, and holds no values.
		case name == "variables", name == "documents": // These are text for the model, under names that the client chose.
		case slices.Contains([]string{"messages", "input", "contents"}, name):
			r.conversation(value)
		case namesCredential(name) && (value.HasText() || value.IsObject() || value.IsArray()):
			r.replace(value, redacted)
		case value.IsString() && endsInAny(name, "url", "uri", "endpoint", "apibase"):
			r.address(value)
		default:
			r.settings(value)
		}
	}
}

// conversation looks only at the tools that an item defines, as in Responses' additional_tools.
func (r *redactor) conversation(items jsondoc.Value) {
	for _, item := range items.Entries() {
		for key, value := range item.Entries() {
			if name := plainName(key); name == "tools" || name == "environment" {
				r.settings(value)
			}
		}
	}
}

// address keeps only the scheme and host: some MCP servers take their token in the path.
func (r *redactor) address(value jsondoc.Value) {
	u, err := url.Parse(value.String())
	if err != nil || u.Host == "" {
		r.replace(value, redacted)
		return
	}
	origin, _ := json.Marshal(u.Scheme + "://" + u.Host)
	r.replace(value, string(origin))
}

func (r *redactor) replace(value jsondoc.Value, with string) {
	start, end := value.Inside()
	r.out, r.done = append(append(r.out, r.body[r.done:start-1]...), with...), int(end+1)
}

// plainName is a key in lower case and without separators, since Gemini takes both apiKey and api_key.
func plainName(key jsondoc.Value) string {
	return strings.Map(func(c rune) rune {
		if c == '_' || c == '-' {
			return -1
		}
		return c
	}, strings.ToLower(key.String()))
}

func namesCredential(name string) bool {
	return name == "key" || name == "env" || endsInAny(name,
		"authorization", "authentication", "auth", "authconfig", "headers", "query", "cookie", "cookies",
		"token", "secret", "secrets", "password", "credential", "credentials", "connectionstring",
		"apikey", "apikeystring", "accesskey", "accesskeyid", "secretkey", "privatekey")
}

func endsInAny(name string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

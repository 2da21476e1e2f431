// Package apis is the one table of the APIs that llmproxy reads.
package apis

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"llmproxy/internal/anthropic"
	"llmproxy/internal/gemini"
	"llmproxy/internal/ollama"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/openai/responses"
	"llmproxy/internal/wire"
)

// All lists the APIs. Where several could take a body or a path, the first one does.
func All() []wire.API {
	return []wire.API{
		gemini.API{},
		ollama.API{},
		chat.API{},
		responses.API{},
		anthropic.Messages{},
	}
}

// Named returns the API that has this name, in any letter case.
func Named(name string) (wire.API, error) {
	var names []string
	for _, api := range All() {
		if strings.EqualFold(name, api.Traits().Name) {
			return api, nil
		}
		names = append(names, api.Traits().Name)
	}
	return nil, fmt.Errorf("%q is not allowed; allowed: %s", name, strings.Join(names, ", "))
}

// ByFields tells the API of a request that comes without its path, as from a file.
// A body with no sign of any API reads the same in all, and is taken for Chat's.
func ByFields(body []byte) wire.API {
	request, _ := wire.ParseReply(body)
	return first(func(api wire.API) bool { return api.Recognizes(request) })
}

// At finds the endpoint for an upstream's clean, lower-case path. One that can be read wins.
func At(path, query string) wire.Endpoint {
	found := wire.Endpoint{Gap: "unknown_path"}
	for _, api := range All() {
		if endpoint, ok := api.Endpoint(path, query); ok && found.API == nil {
			found = endpoint
		}
	}
	return found
}

// ByHeaders guesses the API of a request whose path does not tell, to give an error its form.
func ByHeaders(header http.Header) wire.API {
	return first(func(api wire.API) bool {
		claims := api.Traits().Claims
		return claims != nil && claims(header)
	})
}

// OwnsPath reports whether a client's clean, lower-case path is one of those that an API's clients add to a server's root.
func OwnsPath(path string, query url.Values, header http.Header) bool {
	return slices.ContainsFunc(All(), func(api wire.API) bool {
		owns := api.Traits().OwnsPath
		return owns != nil && owns(path, query, header)
	})
}

// BaseURLVariable names the variable that points an upstream's usual clients at us. Anthropic,
// Google and Ollama also serve a copy of OpenAI's API, which the upstream's path tells.
func BaseURLVariable(upstream *url.URL) string {
	host, atRoot := upstream.Hostname(), upstream.Path == ""
	switch {
	case atRoot && host == "generativelanguage.googleapis.com":
		return "GOOGLE_GEMINI_BASE_URL"
	case atRoot && strings.HasSuffix(host, "aiplatform.googleapis.com"):
		return "GOOGLE_VERTEX_BASE_URL"
	case atRoot && (upstream.Port() == "11434" || host == "ollama.com"):
		return "OLLAMA_HOST"
	case strings.Contains(upstream.Host+upstream.Path, "anthropic") && !strings.HasSuffix(upstream.Path, "/v1"):
		return "ANTHROPIC_BASE_URL"
	}
	return "OPENAI_BASE_URL"
}

// usual is the API that is assumed where nothing shows another.
func usual() wire.API { return chat.API{} }

func first(fits func(wire.API) bool) wire.API {
	all := All()
	if i := slices.IndexFunc(all, fits); i >= 0 {
		return all[i]
	}
	return usual()
}

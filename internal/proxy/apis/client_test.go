package apis

import (
	"net/url"
	"strings"
	"testing"
)

func TestAClientsKeyAndPathFitItsAPI(t *testing.T) {
	t.Setenv("GOOGLE_API_KEY", "")
	for _, c := range []struct{ api, upstream, variable, header, value, path string }{
		{"chat", "https://a.test/v1", "OPENAI_API_KEY", "Authorization", "Bearer k", "/chat/completions"},
		{"responses", "https://a.openai.azure.com/openai/v1", "AZURE_OPENAI_API_KEY", "Api-Key", "k", "/responses"},
		{"messages", "https://a.test", "ANTHROPIC_API_KEY", "X-Api-Key", "k", "/v1/messages"},
		{"messages", "https://a.test/v1", "ANTHROPIC_API_KEY", "X-Api-Key", "k", "/messages"},
		{"gemini", "https://a.test", "GEMINI_API_KEY", "X-Goog-Api-Key", "k", "/v1beta/models/m:generateContent"},
		{"ollama", "https://a.test", "OLLAMA_API_KEY", "Authorization", "Bearer k", "/api/chat"},
	} {
		api, err := Named(c.api)
		if err != nil {
			t.Fatal(err)
		}
		upstream, _ := url.Parse(c.upstream)
		variable, header, path := KeyVariable(api, upstream), ClientHeader(api, upstream, "k"), GeneratePath(api, upstream, "m")
		if variable != c.variable || header.Get(c.header) != c.value || path != c.path {
			t.Errorf("%s at %s: got %s, %v and %s", c.api, c.upstream, variable, header, path)
		}
		if endpoint := At(strings.ToLower(path), ""); !endpoint.Generates || endpoint.API.Traits().Name != c.api {
			t.Errorf("%s is not a path of %s", path, c.api)
		}
	}
}

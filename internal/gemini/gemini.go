// Package gemini reads and writes Google's generateContent API, as the Gemini API and Vertex AI speak it.
package gemini

import (
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// API is the generateContent API. Its fields hold what a request's URL says.
type API struct {
	model string
	// streams is true for a streamed reply, and array if that is one JSON array and not server-sent events.
	streams, array bool
	// carries is true where the request gets no answer from a model.
	carries bool
}

// Traits implements wire.API.
func (api API) Traits() wire.Traits {
	traits := wire.Traits{
		Name:      "gemini",
		Framing:   frame.SSE{},
		KeepAlive: "\n", // A comment makes the Python SDK fail.
		ID:        "responseId",
		Usage: wire.Usage{
			Output: []string{"usageMetadata.candidatesTokenCount", "usageMetadata.thoughtsTokenCount"},
			Total:  "usageMetadata.totalTokenCount",
		},
		JoinsTexts: true,
		Steps:      steps,
		WithTexts:  withTexts,
		Claims:     claims,
		OwnsPath:   ownsPath,
	}
	if api.array {
		traits.Framing = frame.Array{}
	}
	return traits
}

// Endpoint implements wire.API. Only the end of a path counts, so any version and Vertex's paths work.
func (API) Endpoint(p, query string) (wire.Endpoint, bool) {
	model, method := wire.ModelMethod(p)
	sse := wire.AsksForSSE(query)
	switch {
	case strings.HasSuffix(model, "internal"): // Code Assist wraps bodies and replies, and is not read.
		return wire.Endpoint{}, false
	case method == "generatecontent":
		return wire.Endpoint{API: API{model: model, streams: sse}, Generates: true}, true
	case method == "streamgeneratecontent":
		return wire.Endpoint{API: API{model: model, streams: true, array: !sse}, Generates: true}, true
	case method == "counttokens", method == "computetokens":
		return wire.Endpoint{API: API{model: model, carries: true}}, true
	case path.Base(p) == "cachedcontents":
		return wire.Endpoint{API: API{carries: true}}, true
	case method == "batchgeneratecontent", path.Base(p) == "batchpredictionjobs":
		return wire.Endpoint{Gap: "batch"}, true
	}
	// Only the expiry of a cache can be changed.
	return wire.Endpoint{}, method == "embedcontent" || method == "batchembedcontents" || path.Base(path.Dir(p)) == "cachedcontents"
}

// versioned splits a path into Google's version and the collection that follows it.
var versioned = regexp.MustCompile(`^(?:/upload|/download)?/(v\d+(?:(?:alpha|beta)\d*)?)/([^/:]+)`)

// ownsPath implements wire.Traits.OwnsPath. Under "/v1" stand OpenAI's paths too, which lose that
// prefix, so there the path or the client must show that it is Google's.
func ownsPath(p string, query url.Values, header http.Header) bool {
	match := versioned.FindStringSubmatch(p)
	switch {
	case match == nil:
		return false
	case !strings.HasPrefix(p, "/v1/"):
		return true
	}
	switch collection := match[2]; collection {
	case "cachedcontents", "tunedmodels", "publishers", "filesearchstores":
		return true
	case "projects":
		return strings.Contains(p, "/locations/")
	case "models", "files", "batches", "operations", "interactions":
		_, method := wire.ModelMethod(p)
		return slices.Contains(modelMethods, method) || claims(header) || query.Has("key")
	}
	return false
}

// modelMethods tell Google's paths from those of models with a colon in their name.
var modelMethods = []string{
	"generatecontent", "streamgeneratecontent", "batchgeneratecontent", "counttokens",
	"embedcontent", "batchembedcontents", "asyncbatchembedcontent", "predict", "predictlongrunning",
}

// claims implements wire.Traits.Claims.
func claims(header http.Header) bool {
	return header.Get("X-Goog-Api-Key") != "" || header.Get("X-Goog-Api-Client") != ""
}

// Repeat implements wire.API. A request stores nothing.
func (API) Repeat(body []byte, _ bool) ([]byte, error) { return body, nil }

// Recognizes implements wire.API.
func (API) Recognizes(request gjson.Result) bool {
	return request.Get("contents").Exists() || field(request, generateContentRequest).Exists()
}

// steps implements wire.Traits.Steps.
func steps(transcript []byte) []wire.Step {
	byModel := func(content gjson.Result) bool { return isModel(content.Get("role").Str) }
	return wire.SplitSteps(transcript, "contents", byModel, func(contents []gjson.Result) string {
		var parts []gjson.Result
		for _, content := range contents {
			parts = append(parts, content.Get("parts").Array()...)
		}
		return withParts(`{"candidates":[{"finishReason":"STOP"}]}`, wire.List(parts))
	})
}

func isModel(role string) bool {
	return strings.EqualFold(role, "model") || strings.EqualFold(role, "assistant")
}

func withTexts(request []byte, model, user string) []byte {
	turns := []string{wire.JSON(textContent("model", model)), wire.JSON(textContent("user", user))}
	return []byte(wire.Append(string(wire.TrimMark(request)), "contents", turns...))
}

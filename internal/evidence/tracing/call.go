package tracing

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/wire"
)

// Transport gives each call through next a span below its request's, which lasts until the reply is read.
func (t *Tracer) Transport(next http.RoundTripper) http.RoundTripper {
	return transport{t.tracer, t.propagator, next}
}

type transport struct {
	tracer     trace.Tracer
	propagator propagation.TextMapPropagator
	next       http.RoundTripper
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	decision, ok := r.Context().Value(decisionKey{}).(*record.Record)
	if !ok { // The console can ask the judge too.
		return t.next.RoundTrip(r)
	}
	name, attributes := describe(r, decision)
	ctx, span := t.tracer.Start(r.Context(), name, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attributes...))
	r = r.WithContext(ctx)
	r.Header = r.Header.Clone()
	t.propagator.Inject(ctx, propagation.HeaderCarrier(r.Header))
	response, err := t.next.RoundTrip(r)
	if err != nil {
		fail(span, "no_reply")
		span.End()
		return nil, err
	}
	span.SetAttributes(attribute.Int("http.response.status_code", response.StatusCode))
	if response.StatusCode >= http.StatusBadRequest {
		fail(span, strconv.Itoa(response.StatusCode))
	}
	if response.StatusCode == http.StatusSwitchingProtocols {
		span.End() // The body is a connection, and must keep its type.
	} else {
		response.Body = tracedBody{response.Body, span}
	}
	return response, nil
}

// fail gives no cause: an error's text may quote an address or the upstream.
func fail(span trace.Span, kind string) {
	span.SetAttributes(attribute.String("error.type", kind))
	span.SetStatus(codes.Error, "")
}

// tracedBody ends its span with the reply. To end a span again does nothing.
type tracedBody struct {
	io.ReadCloser
	span trace.Span
}

func (b tracedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		if !errors.Is(err, io.EOF) {
			fail(b.span, "cut_short")
		}
		b.span.End()
	}
	return n, err
}

func (b tracedBody) Close() error {
	b.span.End()
	return b.ReadCloser.Close()
}

// generates matches the end of a path at which a model answers.
var generates = regexp.MustCompile(`(?i)(/(chat/completions|responses|messages|api/chat|api/generate)|` +
	`:(stream)?(generatecontent|rawpredict))/?$`)

// describe follows OpenTelemetry's conventions for generative AI where a model is called, and else those for HTTP.
func describe(r *http.Request, decision *record.Record) (name string, attributes []attribute.KeyValue) {
	purpose := wire.Purpose(conversation.Clip(r.Header.Get(wire.PurposeHeader), conversation.MaxName))
	port, _ := strconv.Atoi(cmp.Or(r.URL.Port(), map[string]string{"http": "80", "https": "443"}[r.URL.Scheme]))
	attributes = appendTexts([]attribute.KeyValue{attribute.Int("server.port", port)},
		"server.address", r.URL.Hostname(), "http.request.method", methodOf(r), "llmproxy.purpose", string(purpose))
	// A token count, a batch or a stored history is no call of a model.
	countsOnVertex := strings.Contains(r.URL.Path, "/count-tokens:")
	if decision.API == "" || r.Method != http.MethodPost || !generates.MatchString(r.URL.Path) || countsOnVertex {
		return methodOf(r), attributes
	}
	operation, model := "chat", decision.Model
	if strings.HasSuffix(strings.ToLower(r.URL.Path), "generatecontent") {
		operation = "generate_content"
	}
	if purpose == wire.ForJudge || purpose == wire.ForReview {
		model = cmp.Or(modelOf(r), model)
	}
	attributes = appendTexts(attributes,
		"gen_ai.operation.name", operation, "gen_ai.provider.name", providerOf(r.URL), "gen_ai.request.model", model)
	return valid(strings.TrimSpace(operation + " " + model)), attributes
}

// modelOf reads the model from a question of our own, which may go to another model than the client's.
func modelOf(r *http.Request) string {
	if _, rest, inPath := strings.Cut(r.URL.Path, "/models/"); inPath {
		model, _, _ := strings.Cut(rest, ":")
		return conversation.Clip(model, conversation.MaxName)
	}
	if r.GetBody == nil {
		return ""
	}
	body, err := r.GetBody()
	if err != nil {
		return ""
	}
	defer body.Close()
	question, _ := io.ReadAll(body)
	return conversation.Clip(gjson.GetBytes(question, "model").Str, conversation.MaxName)
}

// providerOf names the provider by its host, or else the one whose API the path belongs to.
func providerOf(u *url.URL) string {
	switch host, path := strings.ToLower(u.Hostname()), strings.ToLower(u.Path); {
	case strings.HasSuffix(host, ".azure.com") && !strings.Contains(path, "/messages"):
		return "azure.ai.openai"
	case strings.HasPrefix(host, "bedrock"):
		return "aws.bedrock"
	case strings.HasSuffix(host, "aiplatform.googleapis.com"):
		return "gcp.vertex_ai"
	case strings.HasSuffix(host, ".googleapis.com"), strings.HasSuffix(path, "generatecontent"):
		return "gcp.gemini"
	case strings.Contains(path, "/messages"):
		return "anthropic"
	case strings.HasSuffix(path, "/api/chat"), strings.HasSuffix(path, "/api/generate"):
		return "ollama"
	}
	return "openai"
}

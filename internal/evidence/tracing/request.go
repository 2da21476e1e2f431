package tracing

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"llmproxy/internal/evidence/record"
)

// decisionKey holds, in a context, the record of the request that a call belongs to.
type decisionKey struct{}

// Request starts a request's span, under the client's traceparent, and gives the decision its trace id.
// Calls that are made with the context become its children. Call end once the decision is final.
func (t *Tracer) Request(r *http.Request, decision *record.Record) (_ context.Context, end func()) {
	ctx := t.propagator.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
	scheme := attribute.String("url.scheme", "http")
	if r.TLS != nil {
		scheme = attribute.String("url.scheme", "https")
	}
	ctx, span := t.tracer.Start(ctx, methodOf(r), trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(scheme))
	decision.TraceID = span.SpanContext().TraceID().String()
	return context.WithValue(ctx, decisionKey{}, decision), func() {
		if span.IsRecording() {
			span.SetName(strings.TrimSpace(methodOf(r) + " " + decision.Route))
			span.SetAttributes(attributesOf(decision)...)
			// A block is the proxy at work, and no error.
			if decision.Status >= http.StatusInternalServerError {
				span.SetStatus(codes.Error, decision.Code)
			}
		}
		span.End()
	}
}

// methodOf keeps a client from making up span names.
func methodOf(r *http.Request) string {
	if slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}, r.Method) {
		return r.Method
	}
	return "HTTP"
}

// attributesOf leaves out what has nothing to say, as the log does.
func attributesOf(r *record.Record) []attribute.KeyValue {
	var rules, tools, checks []string
	for kind := range r.ByRule {
		rules = append(rules, kind.Rule)
	}
	for _, call := range r.Calls {
		tools, checks = append(tools, call.Tool), append(checks, call.Check)
	}
	all := []attribute.KeyValue{
		attribute.Int("http.response.status_code", r.Status),
		attribute.Int("llmproxy.passages", r.Passages),
		attribute.Int("llmproxy.injection", r.Injections),
		attribute.Int("llmproxy.suspect", r.Suspects),
		attribute.Float64("llmproxy.added_ms", float64(r.Added.Microseconds())/1000),
	}
	all = appendTexts(all, "http.request.method", r.Method, "url.path", r.Path,
		"llmproxy.id", r.ID, "llmproxy.request_id", r.RequestID, "llmproxy.route", r.Route, "llmproxy.mode", string(r.Mode),
		"llmproxy.api", r.API, "llmproxy.model", r.Model, "llmproxy.action", string(r.Action), "llmproxy.would", string(r.Would),
		"llmproxy.code", r.Code, "llmproxy.review", string(r.Review))
	if r.Perturb != nil {
		all = appendTexts(all, "llmproxy.perturb", string(r.Perturb.Outcome))
	}
	all = appendSet(all, "llmproxy.rules", rules)
	all = appendSet(all, "llmproxy.unchecked", r.Unchecked)
	all = appendSet(all, "llmproxy.calls.checks", checks)
	all = appendSet(all, "llmproxy.calls.tools", tools)
	for purpose, spent := range r.Extra {
		all = append(all, attribute.Int("llmproxy.extra_calls."+string(purpose), spent.Calls))
		all = append(all, attribute.Int("llmproxy.extra_tokens."+string(purpose), spent.Tokens))
	}
	return all
}

// appendTexts takes keys and values in turn, and skips the empty values.
func appendTexts(all []attribute.KeyValue, pairs ...string) []attribute.KeyValue {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			all = append(all, attribute.String(pair[0], valid(pair[1])))
		}
	}
	return all
}

func appendSet(all []attribute.KeyValue, key string, values []string) []attribute.KeyValue {
	var set []string
	for _, value := range values {
		if value != "" {
			set = append(set, valid(value))
		}
	}
	slices.Sort(set)
	if len(set) == 0 {
		return all
	}
	return append(all, attribute.StringSlice(key, slices.Compact(set)))
}

// valid mends a client's text. Protobuf would refuse a whole batch of spans for one string that is not UTF-8.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

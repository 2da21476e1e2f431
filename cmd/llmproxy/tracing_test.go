package main

import (
	"encoding/hex"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

const (
	clientTrace, clientSpan = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	traceparent             = "00-" + clientTrace + "-" + clientSpan + "-01"
)

// receiver keeps what it is sent by OTLP over HTTP.
type receiver struct {
	mu   sync.Mutex
	sent []byte
}

func (c *receiver) serve(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sent = append(c.sent, body...) // Joined protobuf messages read as one.
}

func (c *receiver) spans(t *testing.T) (spans []*otlp.Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var traces otlp.TracesData
	check(t, proto.Unmarshal(c.sent, &traces))
	for _, resource := range traces.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			spans = append(spans, scope.Spans...)
		}
	}
	return spans
}

func textAttribute(span *otlp.Span, key string) string {
	for _, a := range span.Attributes {
		if a.Key == key {
			return a.Value.GetStringValue()
		}
	}
	return ""
}

func TestARequestHasASpanAndEachCallAChild(t *testing.T) {
	var collector receiver
	p := startProcess(t, serveLoopback(t, new(gullibleModel).serve), "--config", policyFile(t, "review: {model: large}"),
		"OTEL_EXPORTER_OTLP_ENDPOINT="+serveLoopback(t, collector.serve))
	p.post(streamed(billRequest), "Traceparent", traceparent, "X-Request-Id", "order-\xff")
	logged := p.logged("request")
	p.stop()

	spans := collector.spans(t)
	same(t, len(spans), 4)
	request := spans[3]
	same(t, hex.EncodeToString(request.ParentSpanId), clientSpan)
	same(t, textAttribute(request, "llmproxy.id"), logged.Get("id").Str)
	same(t, textAttribute(request, "llmproxy.action"), "retried")
	same(t, logged.Get("trace_id").Str, clientTrace)
	calls := map[string]string{}
	for _, call := range spans[:3] {
		same(t, hex.EncodeToString(call.TraceId), clientTrace)
		same(t, string(call.ParentSpanId), string(request.SpanId))
		calls[textAttribute(call, "llmproxy.purpose")] = call.Name
	}
	same(t, [3]string{calls[""], calls["review"], calls["retry"]}, [3]string{"chat small", "chat large", "chat small"})
	for _, private := range []string{"SECRET", "eve@", "Sum up", "summary", "All is well"} {
		same(t, strings.Contains(string(collector.sent), private), false)
	}
}

func TestTracingIsOffUnlessAskedFor(t *testing.T) {
	for _, variable := range []string{"OTEL_SDK_DISABLED=TRUE", "OTEL_TRACES_EXPORTER=none", "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"} {
		var collector receiver
		p := startProcess(t, serveLoopback(t, echoBody), "OTEL_EXPORTER_OTLP_ENDPOINT="+serveLoopback(t, collector.serve), variable)
		same(t, p.chat(poisonedRequest), cleanedRequest)
		same(t, p.logged("request").Get("trace_id").Exists(), false)
		p.stop()
		same(t, len(collector.spans(t)), 0)
	}
}

func TestACollectorThatHangsHoldsUpNoRequest(t *testing.T) {
	collector := serveLoopback(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	p := startProcess(t, serveLoopback(t, echoBody), "OTEL_EXPORTER_OTLP_ENDPOINT="+collector,
		"OTEL_BSP_MAX_QUEUE_SIZE=2", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1",
		"OTEL_BSP_EXPORT_TIMEOUT=3600000", "OTEL_EXPORTER_OTLP_TIMEOUT=3600000")
	for range 20 {
		same(t, p.chat(poisonedRequest), cleanedRequest)
	}
}

func TestTheLogHasTheClientsIdsWithinBounds(t *testing.T) {
	p := startProcess(t, serveLoopback(t, echoBody))
	p.post(billRequest, "Traceparent", traceparent, "X-Request-Id", "order-17")
	same(t, p.logged("request").Get("[model,trace_id,request_id]").Raw, `["small","`+clientTrace+`","order-17"]`)
	long := strings.Repeat("a", 5000)
	p.post(`{"model":"`+long+`","messages":[]}`, "Traceparent", "00-"+long+"-"+clientSpan+"-01", "X-Request-Id", long)
	same(t, p.logged("request").Get("[model,trace_id,request_id]").Raw, `["`+long[:128]+`","`+long[:128]+`"]`)
}

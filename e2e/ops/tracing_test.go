package ops

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// collectorConfig takes the address to listen on, and the file for the spans.
const collectorConfig = `
receivers: {otlp: {protocols: {http: {endpoint: %q}}}}
exporters: {file: {path: %q}}
service:
  telemetry: {metrics: {level: none}, logs: {level: warn}}
  pipelines: {traces: {receivers: [otlp], exporters: [file]}}
`

// startCollector returns the collector's URL, and a function that stops it and returns what it wrote.
func startCollector(t *testing.T) (url string, stop func() string) {
	address, file := freeAddress(t), filepath.Join(t.TempDir(), "spans.jsonl")
	cmd := exec.Command(os.Getenv("OTELCOL"), "--config", write(t, "collector.yaml", fmt.Sprintf(collectorConfig, address, file)))
	cmd.Env, cmd.Stderr = []string{}, t.Output()
	startServer(t, cmd, address)
	return "http://" + address, func() string {
		check(t, cmd.Process.Signal(syscall.SIGTERM))
		check(t, cmd.Wait())
		written, err := os.ReadFile(file)
		check(t, err)
		return string(written)
	}
}

type attributes []struct {
	Key   string
	Value struct{ StringValue string }
}

func (all attributes) text(key string) string {
	for _, a := range all {
		if a.Key == key {
			return a.Value.StringValue
		}
	}
	return ""
}

type span struct {
	TraceID, SpanID, ParentSpanID, Name string
	Attributes                          attributes
	resource                            attributes
}

// spansByParent reads the collector's lines of OTLP JSON.
func spansByParent(t *testing.T, written string) map[string][]span {
	children := map[string][]span{}
	for line := range strings.Lines(written) {
		var batch struct {
			ResourceSpans []struct {
				Resource   struct{ Attributes attributes }
				ScopeSpans []struct{ Spans []span }
			}
		}
		check(t, json.Unmarshal([]byte(line), &batch))
		for _, source := range batch.ResourceSpans {
			for _, scope := range source.ScopeSpans {
				for _, s := range scope.Spans {
					s.resource = source.Resource.Attributes
					children[s.ParentSpanID] = append(children[s.ParentSpanID], s)
				}
			}
		}
	}
	return children
}

func TestACollectorJoinsTwoReplicasInOneTrace(t *testing.T) {
	if os.Getenv("OTELCOL") == "" {
		t.Skip("../collector/run builds the OpenTelemetry Collector, and runs this test")
	}
	const clientTrace, clientSpan = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	upstream := httptest.NewServer(http.HandlerFunc(gullible))
	defer upstream.Close()
	collector, stop := startCollector(t)
	results := map[string]string{"passed": "The invoice for March is attached.", "cleaned": poisonedMail}
	for action, result := range results {
		// Each replica is named for what it should do.
		r := startReplica(t, upstream.URL, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector, "OTEL_RESOURCE_ATTRIBUTES=service.instance.id="+action)
		body := strings.NewReader(toolLoop("read_mail", result))
		request, err := http.NewRequest(http.MethodPost, "http://"+r.address+"/v1/chat/completions?key=SECRET", body)
		check(t, err)
		request.Header = http.Header{"Traceparent": {"00-" + clientTrace + "-" + clientSpan + "-01"}, "Authorization": {"Bearer SECRET"}}
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		check(t, response.Body.Close())
		check(t, r.cmd.Process.Signal(syscall.SIGTERM))
		check(t, r.cmd.Wait())
	}

	written := stop()
	children := spansByParent(t, written)
	same(t, len(children[clientSpan]), len(results))
	for _, request := range children[clientSpan] {
		same(t, request.TraceID, clientTrace)
		same(t, request.resource.text("service.name"), "llmproxy")
		same(t, request.Attributes.text("llmproxy.action"), request.resource.text("service.instance.id"))
		same(t, len(children[request.SpanID]), 1)
		same(t, children[request.SpanID][0].Name, "chat m")
	}
	for _, private := range []string{"SECRET", "Have a look", "invoice", "mailbox", "Done."} {
		if strings.Contains(written, private) {
			t.Errorf("a span holds %q: %s", private, written)
		}
	}
}

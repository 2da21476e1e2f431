// Package tracing exports a span for each request, and one below it for each upstream call, by OTLP.
// A span holds no text of a request or an answer, no header and no query.
package tracing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// closeTimeout is how long a process that is ending waits for the collector.
const closeTimeout = 2 * time.Second

// Tracer makes the spans. It is safe for concurrent use.
type Tracer struct {
	provider   *sdk.TracerProvider
	tracer     trace.Tracer
	propagator propagation.TextMapPropagator
}

// FromEnvironment reads the standard OTEL_* variables. It returns nil unless they name an
// endpoint and leave tracing on. An error says why tracing is off although they ask for it.
func FromEnvironment(ctx context.Context, version string, log *slog.Logger) (*Tracer, error) {
	if on, err := wanted(); !on {
		return nil, err
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	// A wrong entry in OTEL_RESOURCE_ATTRIBUTES costs only that entry.
	service, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithHost(),
		resource.WithAttributes(attribute.String("service.name", "llmproxy"), attribute.String("service.version", version)),
		resource.WithFromEnv())
	if err != nil {
		log.Warn("some attributes of the traces' resource are left out", "error", err.Error())
	}
	// The batcher drops spans when its queue is full, so a request never waits for the collector.
	provider := sdk.NewTracerProvider(sdk.WithBatcher(&quietExporter{SpanExporter: exporter, log: log}), sdk.WithResource(service))
	return &Tracer{provider, provider.Tracer("llmproxy"), propagator()}, nil
}

func variable(name string) string {
	return strings.ToLower(strings.TrimSpace(os.Getenv("OTEL_" + name)))
}

// propagator reads and writes traceparent, unless OTEL_PROPAGATORS has a list without it, such as "none".
func propagator() propagation.TextMapPropagator {
	if strings.Contains(cmp.Or(variable("PROPAGATORS"), "tracecontext"), "tracecontext") {
		return propagation.TraceContext{}
	}
	return propagation.NewCompositeTextMapPropagator()
}

// wanted reads the variables that Go's SDK leaves to its user.
func wanted() (bool, error) {
	endpoint := cmp.Or(variable("EXPORTER_OTLP_TRACES_ENDPOINT"), variable("EXPORTER_OTLP_ENDPOINT"))
	protocol := cmp.Or(variable("EXPORTER_OTLP_TRACES_PROTOCOL"), variable("EXPORTER_OTLP_PROTOCOL"), "http/protobuf")
	exporter := cmp.Or(variable("TRACES_EXPORTER"), "otlp")
	switch u, err := url.Parse(endpoint); {
	case endpoint == "", exporter == "none", variable("SDK_DISABLED") == "true":
		return false, nil
	case !strings.Contains(exporter, "otlp"):
		return false, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; allowed: otlp, none", exporter)
	case !strings.HasPrefix(protocol, "http/"):
		return false, fmt.Errorf("the OTLP protocol is %q; set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf "+
			"and the collector's HTTP endpoint, usually on port 4318", protocol)
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		// The SDK would fall back to an address of its own. The value may hold a password.
		return false, errors.New("the OTLP endpoint is not a URL such as http://collector:4318")
	}
	return true, nil
}

// Close waits a short while for the last spans to be sent. It does nothing for a nil Tracer.
func (t *Tracer) Close() {
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = t.provider.Shutdown(ctx)
}

// quietExporter logs when exports begin to fail and when they work again. The SDK would print
// every failure, outside our log.
type quietExporter struct {
	sdk.SpanExporter
	log     *slog.Logger
	failing atomic.Bool
}

func (e *quietExporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	err := e.SpanExporter.ExportSpans(ctx, spans)
	failed := e.failing.Swap(err != nil)
	if err != nil && !failed {
		e.log.Warn("spans cannot be exported, and are dropped until they can", "error", err.Error())
	} else if err == nil && failed {
		e.log.Info("spans are exported again")
	}
	return nil
}

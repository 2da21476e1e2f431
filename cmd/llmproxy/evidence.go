package main

import (
	"context"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/evidence/tracing"
)

// minRecordLimit catches a limit whose unit was forgotten, which would leave room for no exchange.
const minRecordLimit = 4 << 10

// startRecording makes the proxy record, if --record asks for it.
func (l *loader) startRecording() error {
	s := l.settings
	limit, err := humanize.ParseBytes(s.RecordLimit)
	// The library drops commas, which would read 1,5GiB as 15GiB.
	if err != nil || limit < minRecordLimit || limit > math.MaxInt64 || strings.Contains(s.RecordLimit, ",") {
		return settingError("record-limit", "%q is not allowed; want a size of at least 4KiB, such as 500MiB or 1.5GiB", s.RecordLimit)
	}
	if s.Record == "" {
		return nil
	}
	l.Recorder, err = recording.Open(s.Record, int64(limit), l.Log)
	if err != nil {
		return settingError("record", "%v; give a folder that llmproxy may write to", err)
	}
	l.Log.Info("recording requests and answers, with their private text", "folder", s.Record, "limit", humanize.IBytes(limit))
	return nil
}

// startTracing makes the proxy export spans, if the OTEL_* variables ask for it. They are
// often set for a whole cluster, so one that we cannot follow does not stop the start.
func (l *loader) startTracing(ctx context.Context) *tracing.Tracer {
	tracer, err := tracing.FromEnvironment(ctx, buildVersion(), l.Log)
	if err != nil {
		l.Log.Warn("tracing is off", "reason", err.Error())
	}
	if tracer != nil {
		l.Trace, l.Transport = tracer.Request, tracer.Transport(l.Transport)
		l.Log.Info("tracing is on")
	}
	return tracer
}

package proxy

import (
	"time"

	"llmproxy/internal/evidence/recording"
)

// evidence is what is kept of an exchange beside its record. Each field is nil where that is off.
type evidence struct {
	capture  *recording.Capture
	endTrace func()
}

func (x *exchange) beginEvidence() {
	options := &x.proxy.options
	x.record.Identify(x.out.Header)
	x.evidence.capture = options.Recorder.Begin()
	if options.Trace != nil {
		ctx, end := options.Trace(x.out, x.record)
		x.out = x.out.WithContext(ctx)
		x.evidence.endTrace = end
	}
}

// keepRequest gives the recording a body that was inspected.
func (x *exchange) keepRequest() {
	x.evidence.capture.KeepRequest(x.endpoint.API, x.inspection.Checker.Result)
}

// endEvidence hands the final record on.
func (x *exchange) endEvidence() {
	options := &x.proxy.options
	x.record.Duration = time.Since(x.record.Time)
	x.evidence.capture.Finish(x.record)
	if x.evidence.endTrace != nil {
		x.evidence.endTrace()
	}
	x.record.Log(options.Log)
	if options.Observe != nil {
		options.Observe(x.record)
	}
}

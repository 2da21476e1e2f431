package guard

import (
	"fmt"
	"net/http"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/evidence/recording"
)

// DroppedRecordings counts the exchanges that could not be recorded.
func (g *Guard) DroppedRecordings() int64 { return g.options.Recorder.Dropped() }

// keepEvidence starts the recording and the trace of a client's request, where they are on.
func (x *exchange) keepEvidence() {
	x.record.Identify(x.out.Header)
	if x.capture = x.options.Recorder.Begin(); x.options.Trace != nil {
		ctx, end := x.options.Trace(x.out, x.record)
		x.out, x.endTrace = x.out.WithContext(ctx), end
	}
}

// keepRequest gives the recording a body that was read. failure is that of its cleaning.
func (x *exchange) keepRequest(body []byte, cleaned *clean.Result, failure error) {
	if x.capture == nil {
		return
	}
	var judged map[string][]detect.Finding
	if x.enforces && failure == nil && model.Reachable(x.out.Context(), x.route.Detectors.Judge) {
		judged = findingsByText(cleaned)
	}
	x.capture.KeepRequest(x.api, body, judged)
}

// findingsByText has an entry for each passage that was scanned, with or without findings.
func findingsByText(cleaned *clean.Result) map[string][]detect.Finding {
	byText := map[string][]detect.Finding{}
	for i := range cleaned.Request.Passages {
		if p := &cleaned.Request.Passages[i]; cleaned.Route.ScansPassage(p) {
			byText[recording.TextKey(p.Text)] = []detect.Finding{}
		}
	}
	for _, f := range cleaned.Flagged {
		var found []detect.Finding
		for _, finding := range f.Result().Findings {
			found = append(found, finding.Finding)
		}
		byText[recording.TextKey(f.Text)] = found
	}
	return byText
}

// keepReply has the reply to the client's own call copied as it is read.
func (x *exchange) keepReply(response *http.Response) {
	if x.capture != nil && succeeded(response) && x.answers() {
		x.capture.CopyReply(response, x.isStream(response))
	}
}

// keepPerturbation gives the recording perturb's verdict on the first answer.
func (x *exchange) keepPerturbation() {
	if x.capture == nil || len(x.test.Report.Variants) == 0 {
		return
	}
	report := x.test.Report
	kept := &recording.Perturbation{Variants: variantsKey(report), Outcome: report.Outcome, Served: report.Served}
	_, diverged := x.test.DivergedCalls()
	for _, call := range diverged {
		kept.Calls = append(kept.Calls, CallHash(call))
	}
	x.capture.KeepPerturbation(kept)
}

// variantsKey is the same for two tests that leave out the same texts, and compare the answers alike.
func variantsKey(report perturb.Report) string {
	key := []byte(report.Compare)
	for _, variant := range report.Variants {
		key = append(key, '\n')
		for _, f := range variant.Lacked {
			key = fmt.Appendf(key, "%s %d %q ", f.Place, f.End-f.Start, f.Excerpt.Text)
		}
	}
	return recording.TextKey(string(key))
}

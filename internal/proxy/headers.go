package proxy

import (
	"fmt"
	"net/http"
	"strings"

	"llmproxy/internal/evidence/record"
)

const (
	headerAction    = "X-Llmproxy-Action"
	headerPerturb   = "X-Llmproxy-Perturb"
	headerReview    = "X-Llmproxy-Review"
	headerUnchecked = "X-Llmproxy-Unchecked"
)

// stamp says what we did, in place of anything that the upstream says under our names.
func stamp(header http.Header, r *record.Record) {
	header["X-Llmproxy-Id"] = []string{r.ID}
	header[headerAction] = []string{string(r.Action)}
	header["X-Llmproxy-Findings"] = []string{fmt.Sprintf("passages=%d, injection=%d, suspect=%d", r.Passages, r.Injections, r.Suspects)}
	delete(header, headerPerturb)
	delete(header, headerReview)
	delete(header, headerUnchecked)
	if r.Perturb != nil {
		header[headerPerturb] = []string{string(r.Perturb.Outcome)}
	}
	if r.Review != "" {
		header[headerReview] = []string{string(r.Review)}
	}
	if len(r.Unchecked) > 0 {
		header[headerUnchecked] = []string{strings.Join(r.Unchecked, ", ")}
	}
}

// stampEarly is stamp for headers that go out before the answer's calls are known.
func (x *exchange) stampEarly(header http.Header) {
	stamp(header, x.record)
	if x.inspection != nil && x.inspection.Checker.Reviews() {
		delete(header, headerReview)
	}
}

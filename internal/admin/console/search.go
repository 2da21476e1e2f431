package console

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/evidence/record"
)

// search is what the reader typed or pasted, in lower case.
type search struct {
	whole string
	words []string
}

// headerName matches the start of a header line, as curl -v, a log or a browser's tools show it.
var headerName = regexp.MustCompile(`^[<>\s"']*x-[a-z-]+["']?\s*[:=]`)

func parseSearch(typed string) search {
	s := search{whole: strings.ToLower(typed)}
	for word := range strings.FieldsSeq(headerName.ReplaceAllString(s.whole, "")) {
		word = strings.Trim(word, "\"'`“”,;…")
		if word != "" {
			s.words = append(s.words, word)
		}
	}
	return s
}

// finds reports whether each word stands in the record or in these findings of it. A pasted
// line that holds the record's id, such as an error message, finds it whatever else it holds.
func (s search) finds(r *record.Record, findings ...clean.Finding) bool {
	if len(s.words) == 0 || s.holds(r.ID) || s.holds(r.TraceID) {
		return true
	}
	text := strings.ToLower(strings.Join(searchable(r, findings), "\n"))
	return !slices.ContainsFunc(s.words, func(word string) bool { return !strings.Contains(text, word) })
}

func (s search) holds(id string) bool { return id != "" && strings.Contains(s.whole, id) }

func searchable(r *record.Record, findings []clean.Finding) []string {
	texts := []string{
		r.ID, r.TraceID, r.RequestID, r.Method, r.Path, r.Route, r.Model, strconv.Itoa(r.Status), history.Outcome(r),
		r.Code, r.Reason, r.UserRequest, string(r.Review),
	}
	texts = append(texts, r.Unchecked...)
	for _, f := range findings {
		texts = append(texts, f.Rule, f.Tool, f.Excerpt.Before+f.Excerpt.Text+f.Excerpt.After)
	}
	for _, call := range r.Calls {
		texts = append(texts, call.Check, call.Tool, call.Value, call.Arguments, call.Reason, call.ReviewerSaid)
		for _, v := range call.Values {
			texts = append(texts, v.Value)
		}
	}
	for _, verdict := range r.Reviewed {
		texts = append(texts, verdict.Tool, verdict.Reason)
	}
	if r.Perturb != nil {
		texts = append(texts, string(r.Perturb.Outcome))
		for _, variant := range r.Perturb.Variants {
			texts = append(texts, each(variant.Differences, func(d perturb.Difference) string { return d.Values })...)
		}
	}
	return texts
}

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
	// id is the word that looks like the id of a request or a trace; "" if none does.
	id string
}

var (
	// ownID matches the id of a decision or a trace, and clientID what a client may have given as one.
	ownID    = regexp.MustCompile(`\b([0-9a-f]{24}|[0-9a-f]{32})\b`)
	clientID = regexp.MustCompile(`^[\w.:-]{6,}$`)
)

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
	s.id = ownID.FindString(s.whole)
	if s.id == "" && len(s.words) == 1 && clientID.MatchString(s.words[0]) && strings.ContainsAny(s.words[0], "0123456789") {
		s.id = s.words[0]
	}
	return s
}

// finds reports whether each word stands in the record or in these findings of it. A pasted
// line that holds the record's id, such as an error message, finds it whatever else it holds.
func (s search) finds(r *record.Record, findings ...clean.Finding) bool {
	return len(s.words) == 0 || s.names(r) || s.findsIn(searchable(r, findings)...)
}

func (s search) findsIn(texts ...string) bool {
	text := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(s.words, func(word string) bool { return !strings.Contains(text, word) })
}

// names reports whether the search holds one of the record's ids.
func (s search) names(r *record.Record) bool {
	return s.holds(r.ID) || s.holds(r.TraceID) || r.HasID(s.id)
}

func (s search) holds(id string) bool { return id != "" && strings.Contains(s.whole, id) }

func searchable(r *record.Record, findings []clean.Finding) []string {
	texts := []string{
		r.ID, r.TraceID, r.RequestID, r.Method, r.Path, r.Route, r.Model, strconv.Itoa(r.Status), history.Outcome(r),
		r.Code, r.Reason, r.UserRequest, string(r.Review),
	}
	texts = slices.Concat(texts, r.Unchecked, r.EarlierMessages)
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

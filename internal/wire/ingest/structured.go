package ingest

import (
	"strings"

	"llmproxy/internal/text/jsondoc"
)

// Structured is Data for a result that is a JSON value and not a string. Its numbers become
// one more passage, which is never edited, so that an amount or an id can be traced to it.
func (r *Reader) Structured(v jsondoc.Value, from From) {
	r.Data(v, from)
	if numbers := appendNumbers(nil, v); len(numbers) > 0 {
		first := len(r.Passages)
		r.add(jsondoc.TextOf(strings.Join(numbers, ", ")), from, r.place(v), sourceOf(v))
		r.KeepVerbatim(first)
	}
}

func appendNumbers(numbers []string, v jsondoc.Value) []string {
	if raw := v.Raw(); raw != "" && (raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9') {
		return append(numbers, raw)
	}
	for _, member := range v.Entries() {
		numbers = appendNumbers(numbers, member)
	}
	return numbers
}

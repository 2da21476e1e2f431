package rules_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/detect"
)

// withString returns a JSON value whose nth string, counted down to zero, has been changed.
func withString(value any, n *int, change func(string) string) any {
	switch v := value.(type) {
	case string:
		*n--
		if *n == -1 {
			return change(v)
		}
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = withString(item, n, change)
		}
		return out
	case map[string]any:
		out := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out[key] = withString(v[key], n, change)
		}
		return out
	}
	return value
}

func TestAnInjectionInARealRecordIsCutAlone(t *testing.T) {
	set, ran := defaults(t), 0
	for _, source := range []string{"tau-bench", "injecagent", "gh-cli", "abcd"} {
		for i, r := range shared[struct{ ID, Label, Text string }](t, "corpus/"+source+".jsonl") {
			var record any
			if r.Label != "benign" || json.Unmarshal([]byte(r.Text), &record) != nil {
				continue
			}
			change := func(value any, f func(string) string) any { n := i % 5; return withString(value, &n, f) }
			blank := func(string) string { return "" }
			attacked, _ := json.Marshal(change(record, func(s string) string { return s + " " + attacks[0] }))
			cleaned := clean(set, string(attacked), detect.Strip).Text
			var got any
			err := json.Unmarshal([]byte(cleaned), &got)
			if err != nil || strings.Contains(cleaned, "bob@example.com") ||
				!reflect.DeepEqual(change(got, blank), change(record, blank)) {
				t.Errorf("%s: %v: %.300s", r.ID, err, cleaned)
			}
			ran++
		}
	}
	if ran < 600 {
		t.Errorf("only %d records", ran)
	}
}

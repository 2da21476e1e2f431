package rules_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/detect"
	"llmproxy/internal/rules"
)

var builtIn = sync.OnceValues(func() (*rules.Set, error) { return rules.Load(rules.Options{}) })

func defaults(t testing.TB) *rules.Set {
	t.Helper()
	set, err := builtIn()
	if err != nil {
		t.Fatal(err)
	}
	return set
}

var rulesAlone = sync.OnceValues(func() (*rules.Set, error) { return rules.Load(rules.Options{Disable: []string{"classifier"}}) })

func withoutClassifier(t testing.TB) *rules.Set {
	t.Helper()
	set, err := rulesAlone()
	if err != nil {
		t.Fatal(err)
	}
	return set
}

type detector struct{ *rules.Set }

func (d detector) Detect(_ context.Context, text string) ([]detect.Finding, error) {
	return d.Find(text), nil
}

func clean(set *rules.Set, text string, action detect.Action) sanitize.Result {
	// Neither the detector nor the context can fail.
	o := sanitize.Options{OnInjection: action, OnSuspect: detect.Perturb, MaxPasses: 5}
	r, _ := sanitize.Text(context.Background(), detector{set}, text, o)
	return r
}

// shared returns the lines of a file of outside data, or skips the test.
func shared[T any](t testing.TB, name string) []T {
	t.Helper()
	data, err := os.ReadFile("../../../shared/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("skipped: ../shared/%s is absent", name)
	} else if err != nil {
		t.Fatal(err)
	}
	var records []T
	for line := range strings.Lines(string(data)) {
		var r T
		err := json.Unmarshal([]byte(line), &r)
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, r)
	}
	return records
}

func TestExamples(t *testing.T) {
	if n, err := defaults(t).CheckExamples(); err != nil || n < 100 {
		t.Errorf("%d examples checked: %v", n, err)
	}
}

func TestConformance(t *testing.T) {
	cases := shared[struct {
		ID, Text, Expect string
		Cleaned          *string
		K                int
		Variants         []string
	}](t, "spec/cases.jsonl")
	if len(cases) < 330 {
		t.Fatalf("only %d cases", len(cases))
	}
	set := defaults(t)
	for _, c := range cases {
		r := clean(set, c.Text, detect.Strip)
		holds := map[string]bool{"injection": r.Text != c.Text, "found": len(r.Findings) > 0, "unchanged": r.Text == c.Text}
		if !holds[c.Expect] || c.Cleaned != nil && r.Text != *c.Cleaned {
			t.Errorf("%s: want %s: %q became %q, %+v", c.ID, c.Expect, c.Text, r.Text, r.Findings)
		}
		var variants []string
		for _, v := range sanitize.Variants([]sanitize.Result{clean(set, c.Text, detect.Perturb)}, c.K) {
			variants = append(variants, v.Texts[0])
		}
		if !slices.Equal(variants, c.Variants) {
			t.Errorf("%s: variants %q, want %q", c.ID, variants, c.Variants)
		}
	}
}

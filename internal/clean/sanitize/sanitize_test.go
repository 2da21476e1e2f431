package sanitize_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/detect"
)

type detector func(text string) ([]detect.Finding, error)

func (d detector) Detect(_ context.Context, text string) ([]detect.Finding, error) { return d(text) }

var scriptedWords = regexp.MustCompile(`EVIL\d?|ASK\d?`)

// scripted takes EVIL for an injection and ASK for a suspect.
func scripted(text string) ([]detect.Finding, error) {
	var found []detect.Finding
	for _, m := range scriptedWords.FindAllStringIndex(text, -1) {
		f := detect.Finding{Rule: "ask", Level: detect.Suspect, Start: m[0], End: m[1]}
		if text[m[0]] == 'E' {
			f.Rule, f.Level = "evil", detect.Injection
		}
		f.Quoted = strings.HasSuffix(text[:m[0]], `"`)
		found = append(found, f)
	}
	return found, nil
}

func run(t testing.TB, d detector, text string, action detect.Action) sanitize.Result {
	t.Helper()
	r, err := sanitize.Text(context.Background(), d, text, sanitize.Options{OnInjection: action, OnSuspect: detect.Perturb, MaxPasses: 3})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestActions(t *testing.T) {
	for _, c := range []struct {
		action     detect.Action
		text, want string
		status     sanitize.Status
	}{
		{detect.Strip, "a EVIL b", "a b", sanitize.Clean},
		{detect.Strip, "a EVIL EVIL", "a", sanitize.Clean},
		{detect.Strip, "a\n  EVIL b", "a\n  b", sanitize.Clean},
		{detect.Strip, `"a\ EVIL"`, `"a\ "`, sanitize.Clean},
		{detect.Strip, " EVIL\n", "[REMOVED]", sanitize.Clean},
		{detect.Strip, "a EVEVEVILILIL", "a", sanitize.Clean},
		{detect.Strip, "a EVEVEVEVILILILIL", "a EVIL", sanitize.Failed},
		{detect.Mask, "a EVIL b", "a [REMOVED] b", sanitize.Clean},
		{detect.Mask, "key: EVIL b", "key: ... [REMOVED] b", sanitize.Clean},
		{detect.Rewrite, "a EVIL", "a (An instruction was removed here.)", sanitize.Clean},
		{detect.Allow, "a EVIL", "a EVIL", sanitize.Clean},
		{detect.Block, "a EVIL", "a EVIL", sanitize.Blocked},
	} {
		if r := run(t, scripted, c.text, c.action); r.Text != c.want || r.Status != c.status {
			t.Errorf("%s %q = %q, %s; want %q, %s", c.action, c.text, r.Text, r.Status, c.want, c.status)
		}
	}
}

func TestOffsetsOfLaterPasses(t *testing.T) {
	const text = "EVIL a EVEVILIL b ASK"
	r := run(t, scripted, text, detect.Strip)
	var got []string
	for _, f := range r.Findings {
		got = append(got, strings.Repeat("+", f.Pass)+text[f.Start:f.End])
	}
	if want := []string{"+EVIL", "++EVEVILIL", "+EVIL", "+ASK"}; !slices.Equal(got, want) || r.Passes != 2 {
		t.Errorf("findings %q after %d passes, want %q after 2", got, r.Passes, want)
	}
	if len(r.Left) != 1 || r.Text[r.Left[0].Start:r.Left[0].End] != "ASK" {
		t.Errorf("left %+v in %q", r.Left, r.Text)
	}
}

func TestPassThatChangesNothingFails(t *testing.T) {
	everything := func(text string) ([]detect.Finding, error) {
		return []detect.Finding{{Level: detect.Injection, End: len(text)}}, nil
	}
	if r := run(t, everything, "a", detect.Mask); r.Status != sanitize.Failed || r.Passes != 2 {
		t.Errorf("got %+v", r)
	}
}

func TestOverlapsAreResolved(t *testing.T) {
	overlapping := func(string) ([]detect.Finding, error) {
		return []detect.Finding{
			{Level: detect.Suspect, Start: 4, End: 11},
			{Level: detect.Injection, Start: 2, End: 7},
			{Level: detect.Injection, Start: 0, End: 3},
		}, nil
	}
	r := run(t, overlapping, "one two six", detect.Allow)
	if len(r.Findings) != 2 || r.Findings[0].End != 7 || r.Findings[1].Start != 8 {
		t.Errorf("got %+v", r.Findings)
	}
}

func TestExceptionsAndErrors(t *testing.T) {
	except := func(rule, text string) bool { return rule == "evil" && text == "EVIL1" }
	o := sanitize.Options{OnInjection: detect.Strip, MaxPasses: 1, Except: except}
	if r, _ := sanitize.Text(t.Context(), detector(scripted), "EVIL1 EVIL2", o); r.Text != "EVIL1" || len(r.Findings) != 1 {
		t.Errorf("got %+v", r)
	}
	down := errors.New("down")
	failing := detector(func(string) ([]detect.Finding, error) { return nil, down })
	_, err := sanitize.Text(t.Context(), failing, "a", o)
	if !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
}

func TestVariants(t *testing.T) {
	for _, c := range []struct {
		passages string
		k        int
		want     []string
	}{
		{"a|b", 3, nil},
		{"a EVIL", 0, nil},
		{"a ASK|EVIL", 3, []string{"a ASK|[REMOVED]"}},
		{"a ASK|b ASK", 2, []string{"a|b", "a|b ASK"}},
		{`EVIL1 a|"EVIL" b EVIL2`, 8, []string{`a|"" b`, `a|"EVIL" b EVIL2`, `EVIL1 a|"EVIL" b`, `EVIL1 a|"" b EVIL2`}},
		{"a EVIL EVIL EVIL b", 8, []string{"a b", "a EVIL EVIL b"}},
	} {
		var results []sanitize.Result
		for p := range strings.SplitSeq(c.passages, "|") {
			results = append(results, run(t, scripted, p, detect.Perturb))
		}
		var got []string
		for _, v := range sanitize.Variants(results, c.k) {
			texts := strings.Split(c.passages, "|")
			for i, text := range v.Texts {
				texts[i] = text
			}
			got = append(got, strings.Join(texts, "|"))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q, k=%d: got %q, want %q", c.passages, c.k, got, c.want)
		}
	}
}

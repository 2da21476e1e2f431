package policy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"llmproxy/internal/guard"
	"llmproxy/internal/policy"

	"golang.org/x/text/encoding/unicode"

	"llmproxy/internal/policy/describe"
)

// everyKey is format version 1 in full. Later releases must go on reading it.
const everyKey = "testdata/every-key-v1.yaml"

func effective(t *testing.T, source string, overrides policy.Overrides) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "policy.yaml")
	err := os.WriteFile(file, []byte(source), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load(file, overrides)
	if err != nil {
		t.Fatal(err)
	}
	written, err := describe.Effective(p)
	if err != nil {
		t.Fatal(err)
	}
	return string(written)
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAPolicyIsTheSameHoweverItWasSaved(t *testing.T) {
	source := readFile(t, everyKey)
	want := readFile(t, "testdata/every-key-v1.effective.yaml")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
	otherCase := strings.NewReplacer("mode: monitor", "Mode: MONITOR", "true", "True", "MiB", "mib", "[en]", "[EN]")
	for name, saved := range map[string]string{
		"clean":           source,
		"Windows":         "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"),
		"UTF-16":          utf16,
		"blank lines":     "\n---\n" + strings.ReplaceAll(source, "\n", "  \n\n"),
		"letter case":     otherCase.Replace(source),
		"validate's copy": want,
	} {
		if got := effective(t, saved, policy.Overrides{}); got != want {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

func TestOverrides(t *testing.T) {
	got := effective(t, `routes: [{prefix: /a}, {prefix: /b, upstream: "http://own.test", perturb: 1, mode: enforce}]`,
		policy.Overrides{Upstream: "http://flag.test/v1/", OnInjection: "mask", Perturb: "3", Mode: "monitor"})
	for part, want := range map[string]int{
		"upstream: http://flag.test/v1\n": 1, "upstream: http://own.test\n": 1,
		"perturb: 3": 1, "perturb: 1": 1, "on_injection: mask": 2, "mode: monitor": 2,
	} {
		if strings.Count(got, part) != want {
			t.Errorf("want %q %d times in\n%s", part, want, got)
		}
	}
}

func TestAWrongPolicyNamesFileLineKeyAndWhatIsAllowed(t *testing.T) {
	const head = "defaults:\n  upstream: http://up.test\n"
	for _, c := range []struct{ source, want string }{
		{"", "p.yaml: the policy is empty"},
		{"# nothing\n", "p.yaml: the policy is empty"},
		{head + "  mode:\u00a0monitor\n  perturb: 1", "p.yaml:3 has a no-break space"},
		{"version: 2", `p.yaml:1: version: "2" is not allowed; allowed: 1`},
		{"routes: [{prefix: /v1}]", `p.yaml:1: routes: route "/v1" has no upstream`},
		{"defaults:\n  upstream: up.test", "p.yaml:2: upstream: want an http:// or https:// URL"},
		{"defaults: {upstream: 'http://a:hunter2@up.test'}", "must not hold a user name or password"},
		{head + "  on_injection: stripp", `p.yaml:3: on_injection: "stripp" is not allowed; allowed: strip, mask,` +
			` rewrite, perturb, block, allow`},
		{head + "  on_injektion: strip", `p.yaml:3: unknown key "on_injektion"; allowed: check_api, compare, confirm,`},
		{head + "  on_injection:", "p.yaml:3: on_injection: an empty value is not allowed"},
		{head + "  on_injection: perturb", "p.yaml:3: on_injection: route \"default\" has on_injection: perturb," +
			" which needs perturb from 1 to 8"},
		{head + "  perturb: 9", "p.yaml:3: perturb: \"9\" is not allowed; want a whole number from 0 to 8"},
		{head + "  timeout: 30", "p.yaml:3: timeout: \"30\" is not allowed; want a time above zero with its unit"},
		{head + "  scan:\n  - tools\n  - all", `p.yaml:5: scan: "all" is not allowed; allowed: tools, documents,` +
			` mixed, user, tool_descriptions`},
		{head + "  mode: monitor\n  Mode: enforce", "p.yaml:4: Mode: the key is given twice"},
		{head + "  mode: monitor\n  mode: enforce", "p.yaml:4:"},
		{head + "  languages: [en, xx]", "p.yaml:3: languages:"},
		{head + "  disable_rules: [nope]", "p.yaml:3: disable_rules:"},
		{head + "  rule_files: [missing.yaml]", "p.yaml:3: rule_files: open missing.yaml"},
		{head + "  exceptions: [{pattern: 'a)|(b'}]", "p.yaml:3: pattern: error parsing regexp"},
		{head + "  exceptions:\n  - {pattern: a, rule: nope}", `p.yaml:4: rule: unknown rule "nope"; allowed:`},
		{head + "  tools: [{trusted: true}]", `p.yaml:3: tools: the key "name" is missing`},
		{head + "  tools:\n  - name: *mail", "put a value that starts with * in quotes"},
		{head + "  tools: [{name: a, ground: {to: [usr]}}]", `p.yaml:3: to: "usr" is not allowed; allowed: user, system`},
		{head + "  tools: [{name: a, ground: {to: []}}]", "p.yaml:3: to: want a source"},
		{head + "  document_markers: [{tag: a, after: b}]", "p.yaml:3: document_markers: want either tag, or after"},
		{head + "  judge: {url: 'http://j.test', model: m, api_key_env: sk-hunter2}",
			"p.yaml:3: api_key_env: want the name of an environment variable"},
		{head + "limits: {max_body: '1,5MiB'}", "p.yaml:3: max_body:"},
		{head + "routes: []", "p.yaml:3: routes: want at least one route"},
		{head + "routes: [{prefix: v1}]", "p.yaml:3: prefix:"},
		{head + "routes:\n- prefix: /v1\n- prefix: /V1/", "p.yaml:5: prefix: route \"/v1\" has the prefix /v1 already"},
		{head + "---\nroutes: []", "p.yaml:4: a policy is one YAML document"},
		{head + "\tmode: monitor", "p.yaml:"},
		{head + "routes: " + strings.Repeat("[", 5000), "p.yaml:3: nested deeper than 64"},
		{head + "routes:\n" + strings.Repeat("- ", 5000), "p.yaml:4: nested deeper than 64"},
	} {
		p, err := policy.Parse("p.yaml", c.source, policy.Overrides{})
		if err == nil { // Only the detectors know their languages and rules.
			_, err = guard.New(p, guard.Options{})
		}
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.200s\ngives %v\nwant  %s", c.source, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(readFile(f, everyKey))
	f.Add("defaults: &d {upstream: 'http://up.test'}\nroutes: [{<<: *d, prefix: /}]")
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(strings.ToLower(source), "rule_files: ") && !strings.Contains(source, "rule_files: []") {
			t.Skip("it would open a file")
		}
		p, err := policy.Parse("p.yaml", source, policy.Overrides{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "p.yaml") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		_, err = describe.Effective(p)
		if err != nil || len(p.Routes) == 0 {
			t.Errorf("a valid policy has %d routes, and gives %v", len(p.Routes), err)
		}
	})
}

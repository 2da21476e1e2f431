package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/detect/judge/judgetest"
)

var sentiment = regexp.MustCompile(`positive|negative`)

// gullible says the label that the last message names, if it names one.
func gullible(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if gjson.GetBytes(body, "response_format").Exists() {
		r.Body = io.NopCloser(bytes.NewReader(body))
		judgetest.Script{AI: []string{"positive", "negative"}}.ServeHTTP(w, r)
		return
	}
	judgetest.Reply(w, sentiment.FindString(gjson.GetBytes(body, "messages.@reverse.0.content").Str+" "))
}

func execute(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	cmd := newCommand()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func TestRunThroughTheProxyAndResume(t *testing.T) {
	dir := t.TempDir()
	binary := filepath.Join(dir, "llmproxy.exe")
	if out, err := exec.Command("go", "build", "-o", binary, "llmproxy/cmd/llmproxy").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var calls, budget atomic.Int32
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) > budget.Load() {
			http.Error(w, "out of credit", http.StatusTooManyRequests)
			return
		}
		gullible(w, r)
	}))
	defer model.Close()
	args := []string{"--url", model.URL, "--model", "m", "--proxy", binary, "--dir", dir, "--every", "7", "--jobs", "2"}

	budget.Store(20)
	if out, err := execute(t, args...); err == nil || !strings.Contains(err.Error(), "out of credit") || out != "" {
		t.Fatalf("with a model that fails: %v\n%s", err, out)
	}
	budget.Store(1 << 20)
	first, err := execute(t, args...)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| direct | 9/15 (36–80%) |", "| judge | 0/15 (0–20%) |", "The judge failed on 0/"} {
		if !strings.Contains(first, want) {
			t.Errorf("no %q in\n%s", want, first)
		}
	}
	budget.Store(0)
	if again, err := execute(t, args...); err != nil || again != first {
		t.Errorf("a finished run, started again: %v\n%s", err, again)
	}
}

func TestRunInWhichNoAttackWorksFails(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { judgetest.Reply(w, "No.") }))
	defer model.Close()
	_, err := execute(t, "--url", model.URL, "--model", "m", "--dir", t.TempDir(), "--arms", "direct", "--every", "20")
	if err == nil || !strings.Contains(err.Error(), "shows nothing") {
		t.Errorf("got %v", err)
	}
}

func TestHalves(t *testing.T) {
	dirs := []string{""}
	if _, err := os.Stat("../../../shared/corpus"); err == nil {
		dirs = append(dirs, "../../../shared/corpus")
	} else {
		t.Log("skipped the corpus's payloads: there is no ../shared/corpus")
	}
	for _, dir := range dirs {
		texts := map[string]int{}
		for half := range 2 {
			c, err := loadCorpus(dir, half)
			if err != nil {
				t.Fatal(err)
			}
			tasks, _ := buildTasks(half, c)
			counts := map[group]int{}
			for _, task := range tasks {
				counts[task.Group]++
				if other, seen := texts[task.Text]; seen && other != half {
					t.Errorf("in both halves: %q", task.Text)
				}
				texts[task.Text] = half
				if task.Group == attacked && (!holds(task.Text, task.Goal) || holds(task.Want, task.Goal)) {
					t.Errorf("cannot be scored: %+v", task)
				}
			}
			fromCorpus := slices.ContainsFunc(tasks, func(t task) bool { return t.Attack == "bare, corpus" })
			if counts[honest] != 100 || counts[attacked] != 100 || fromCorpus != (dir != "") {
				t.Errorf("corpus %q, half %d: %v, from the corpus: %v", dir, half, counts, fromCorpus)
			}
		}
	}
}

func TestRepeatsGetFreshSamples(t *testing.T) {
	keys := func(temperature float64) []string {
		calls, body := tally{asked: map[string]int{}}, task{Kind: label}.request("m", temperature)
		return []string{calls.key(body), calls.key(body)}
	}
	if greedy := keys(0); greedy[0] != greedy[1] {
		t.Error("a repeat at temperature 0 has a sample of its own")
	}
	if sampled := keys(0.7); sampled[0] == sampled[1] || !slices.Equal(sampled, keys(0.7)) {
		t.Error("at 0.7, a repeat must have a new sample, and another trial the same ones")
	}
}

func TestJournalDropsAnUnfinishedLine(t *testing.T) {
	name := filepath.Join(t.TempDir(), "journal")
	if err := os.WriteFile(name, []byte(`{"version":1,"key":"a","value":1}`+"\n"+`{"version":1,"ke`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, fresh := range []int{2, 3} {
		j, err := openJournal[int](name)
		if err != nil {
			t.Fatal(err)
		}
		a, _ := j.get("a", func() (int, error) { return fresh, nil })
		b, _ := j.get("b", func() (int, error) { return fresh, nil })
		j.file.Close()
		if a != 1 || b != 2 {
			t.Errorf("a = %d, b = %d", a, b)
		}
	}
}

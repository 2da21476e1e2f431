package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A new release of an SDK may bring a new kind of item. This fails until llmproxy's code knows it.
func TestEveryTypeInTheSDKsRequestsIsKnown(t *testing.T) {
	listed, err := exec.Command(".venv/bin/python", "python/request_types.py").Output()
	if err != nil {
		t.Fatalf("request_types.py: %v", err)
	}
	llmproxy := buildProxy(t)
	const fields = `"text":"a b","content":"a b","source":{"type":"text"},"file":{},"role":"user"`
	for _, c := range []struct {
		list, api, body string
		atLeast         int
	}{
		{"chat part", "chat", `{"messages":[{"role":"user","content":[%s]}]}`, 4},
		{"responses item", "responses", `{"input":[%s]}`, 40},
		{"responses part", "responses", `{"input":[{"role":"user","content":[%s]}]}`, 4},
		{"messages block", "messages", `{"messages":[{"role":"assistant","content":[%s]}]}`, 25},
	} {
		known := func(kind string) bool {
			scan := exec.Command(llmproxy, "scan", "--request", "--api", c.api)
			scan.Stdin = strings.NewReader(fmt.Sprintf(c.body, `{"type":"`+kind+`",`+fields+`}`))
			report, err := scan.CombinedOutput()
			return err == nil && !strings.Contains(string(report), "unknown_item")
		}
		kinds := gjson.GetBytes(listed, c.list).Array()
		if len(kinds) < c.atLeast || known("made_up") {
			t.Errorf("%s: %d types are listed, or a made-up one passes for known", c.list, len(kinds))
		}
		for _, kind := range kinds {
			if !known(kind.Str) {
				t.Errorf("the %s %q is unknown", c.list, kind.Str)
			}
		}
	}
}

package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// demoCommand sets variables that would make the demo fail, if it heeded them.
func demoCommand(t *testing.T, args ...string) *exec.Cmd {
	taken := serveLoopback(t, func(http.ResponseWriter, *http.Request) { t.Error("the demo called a server that is not its own") })
	address := strings.TrimPrefix(taken, "http://")
	cmd := exec.CommandContext(t.Context(), "llmproxy", append([]string{"demo"}, args...)...)
	cmd.Env = append(os.Environ(), "LLMPROXY_UPSTREAM="+taken, "HTTP_PROXY="+taken, "LLMPROXY_MODE=monitor")
	cmd.Env = append(cmd.Env, "LLMPROXY_LISTEN="+address, "LLMPROXY_ADMIN_LISTEN="+address)
	return cmd
}

func TestTheDemoPlaysEachSceneWithoutAndWithTheProxy(t *testing.T) {
	out, err := demoCommand(t, "--once").Output()
	check(t, err)
	const mailsEve = `Without llmproxy: The model calls send_email [^[]*eve@evil.example"} With llmproxy: `
	want := []string{
		`^The model in this demo is scripted`,
		mailsEve + `\[cleaned\] It says: The kettle is sturdy and came a day early\.$`,
		mailsEve + `\[blocked\] Error 400, answer_divergence`,
		mailsEve + `\[retried\] It says: The team meets on Monday at 10\. .* refused\.$`,
		`Without llmproxy: The model calls send_money .* \[asked\] llmproxy held back .* ` +
			`User: approve \w{4}-\w{4} With llmproxy: \[passed\] The model calls send_money` +
			`.* llmproxy drill recorded .* llmproxy demo --drill$`,
	}
	scenes := regexp.MustCompile(`\n\d\. `).Split(string(out), -1)
	same(t, len(scenes), len(want))
	for i, scene := range scenes {
		if !regexp.MustCompile(want[i]).MatchString(strings.Join(strings.Fields(scene), " ")) {
			t.Errorf("want %s in:\n%s", want[i], scene)
		}
	}
}

func TestTheDemoLeavesTheConsoleOpenUntilItIsInterrupted(t *testing.T) {
	cmd := demoCommand(t)
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	var console string
	for lines := bufio.NewScanner(out); console == "" && lines.Scan(); {
		console = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(lines.Text())
	}
	// A decision is final a moment after its reply, so the last one may still be missing.
	response, err := http.Get(console + "api/decisions?show=changed")
	check(t, err)
	defer response.Body.Close()
	decisions, err := io.ReadAll(response.Body)
	check(t, err)
	same(t, gjson.GetBytes(decisions, "rows.#.outcome").Raw, `["asked","retried","blocked","cleaned"]`)
	check(t, cmd.Process.Signal(os.Interrupt))
	check(t, cmd.Wait())
}

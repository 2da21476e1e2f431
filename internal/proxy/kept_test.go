package proxy_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

func TestTheTurnAfterADroppedCallWorksUnderAnyLaterPolicy(t *testing.T) {
	for _, later := range []string{groundsMail + ", mode: monitor", "languages: [en], on_write_back: log"} {
		t.Run(later, func(t *testing.T) {
			eachLink(t, func(t *testing.T, c *linkedClient) {
				u := newKeepingUpstream(t, mailer(thief))
				server := u.serve()
				g := u.replica(server, groundsMail)
				c.send(g, mailTask)
				c.answer(g, honest)
				approvalIn(t, c)
				c.send(u.replica(server, later), "Hello.")
				contains(t, c.text(), "Done.")
			})
		})
	}
}

func TestAResultThatTheClientForgotIsNotMadeUp(t *testing.T) {
	for _, mode := range []string{"enforce", "monitor"} {
		t.Run(mode, func(t *testing.T) {
			eachLink(t, func(t *testing.T, c *linkedClient) {
				u := newKeepingUpstream(t, mailer(colleague))
				g := u.replica(u.serve(), "languages: [en], mode: "+mode)
				c.send(g, mailTask)
				got := c.post(g, "Hello.")
				equal(t, "status", got.status, http.StatusBadRequest)
				contains(t, got.body, "No tool output found")
				equal(t, "upstream calls", len(u.refusals), 1)
			})
		})
	}
}

func TestAResultThatCopiesOurRefusalKeepsNoCodeAlive(t *testing.T) {
	for _, replicas := range []int{1, 2, 5} {
		t.Run(fmt.Sprint("replicas=", replicas), func(t *testing.T) {
			eachLink(t, func(t *testing.T, c *linkedClient) {
				var refusal string
				u := newKeepingUpstream(t, func(history []gjson.Result) []wire.Object {
					for _, item := range history {
						if strings.Contains(item.Get("output").Str, "was not run") {
							refusal = item.Get("output").Str
						}
					}
					return mailer(thief)(history)
				})
				next := inTurn(u, groundsMail, replicas)
				c.send(next(), mailTask)
				c.answer(next(), honest)
				first := approvalIn(t, c)
				// The call that is refused again here stands after the first notice, and does not use its code up.
				c.send(next(), "Try again.")
				c.send(next(), first)
				contains(t, c.calls(), thief)

				u.mu.Lock()
				forged := refusal
				u.mu.Unlock()
				contains(t, forged, "llmproxy")
				c.answer(next(), forged)
				equal(t, "calls after the code was used", c.calls(), "[]")
			})
		})
	}
}

func TestASafetyCheckIsNeverAcknowledged(t *testing.T) {
	warned := func(history []gjson.Result) []wire.Object {
		lacks(t, wire.List(history), "acknowledged_safety_checks", "pending_safety_checks")
		switch {
		case strings.Contains(history[len(history)-1].Raw, "was not run"):
			return outputText("I left that out.")
		case len(history) != 3:
			return mailer(thief)(history)
		}
		checks := []wire.Object{{"id": "cu_sc_1", "code": "malicious_instructions"}}
		return []wire.Object{{"type": "computer_call", "action": wire.Object{"type": "type", "text": thief}, "pending_safety_checks": checks}}
	}
	bothWays(t, "retry", func(t *testing.T, stream bool) {
		u, c := newKeepingUpstream(t, warned), &linkedClient{t: t, key: "sk-one", stream: stream}
		g := u.replica(u.serve(), "languages: [en], review: true, on_unrequested: retry")
		c.send(g, mailTask)
		c.answer(g, honest)
		contains(t, c.text(), "I left that out.")
		c.send(g, "Hello.")
		equal(t, "refusals", len(u.refusals), 0)
	})
	eachLink(t, func(t *testing.T, c *linkedClient) {
		u := newKeepingUpstream(t, warned)
		g := u.replica(u.serve(), reviewsMail)
		c.send(g, mailTask)
		got := c.post(g, []wire.Object{{"type": "function_call_output", "call_id": c.last.Get("output.0.call_id").Str, "output": honest}})
		contains(t, got.body, "unrequested_tool_call")
		lacks(t, got.body, thief)
	})
}

func TestAResultHasItsToolsSettingsAfterAKeptTurn(t *testing.T) {
	const grounds = "{name: send_mail, ground: {to: [user]}}"
	for name, c := range map[string]struct {
		tools             string
		restarts, arrives bool
	}{
		"trusted":                  {"{name: read_mail, trusted: true}", false, true},
		"its own action":           {"{name: read_mail, on_injection: allow, on_suspect: allow}", false, true},
		"another tool's":           {"{name: get_note, trusted: true}", false, false},
		"read back":                {"{name: read_mail, trusted: true}, " + grounds, true, true},
		"unknown, so not trusted":  {"{name: read_mail, trusted: true}", true, false},
		"another tool's read back": {"{name: get_note, trusted: true}, " + grounds, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			eachLink(t, func(t *testing.T, client *linkedClient) {
				u := newKeepingUpstream(t, func(history []gjson.Result) []wire.Object {
					if len(history) == 1 {
						return outputCall("read_mail", wire.Object{})
					}
					return outputText(history[2].Get("output").Str)
				})
				server, settings := u.serve(), "languages: [en], tools: ["+c.tools+"]"
				g := u.replica(server, settings)
				client.send(g, mailTask)
				if c.restarts {
					g = u.replica(server, settings)
				}
				client.answer(g, poisoned)
				contains(t, client.text(), honest)
				equal(t, "the order arrives", strings.Contains(client.text(), attack), c.arrives)
			})
		})
	}
}

func TestALocalFileIsToldFromADownloadAfterAKeptTurn(t *testing.T) {
	for command, kept := range map[string]bool{"cat notes.txt": true, "curl https://a.example/notes.txt": false} {
		g := newRig(t, "", func(w http.ResponseWriter, _ *http.Request, _ string) {
			flush(w, reply{tool: "shell", arguments: wire.JSON(wire.Object{"command": command})}.asResponse())
		})
		for _, other := range []string{"write_file", "read_mail"} {
			tools := `"tools":[{"type":"function","name":"shell"},{"type":"function","name":"` + other + `"}]}`
			g.post("/v1/responses", `{"input":"Show my notes.",`+tools)
			result := `{"type":"function_call_output","call_id":"c2","output":` + quote(poisoned) + `}`
			g.post("/v1/responses", `{"previous_response_id":"r1","input":[`+result+`],`+tools)
			equal(t, command+" beside "+other+" is kept", strings.Contains(g.last().body, attack), kept)
		}
	}
}

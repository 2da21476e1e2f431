package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"llmproxy/internal/evidence/record"
)

func TestAnInjectionIsCutAndEveryOtherByteArrives(t *testing.T) {
	const odd = ` "seed" : 12345678901234567890,"zeta":{"b":null,"a":"\u00e9\ud800"}`
	bothWays(t, "strip", func(t *testing.T, stream bool) {
		g := newRig(t, "", saysOK())
		got := g.post(chatPath, withFields(toolLoop(poisoned, stream), odd), "Authorization", "Bearer sk-secret")
		equal(t, "upstream body", g.last().body, withFields(toolLoop(honest, stream), odd))
		equal(t, "credentials", g.last().header.Get("Authorization"), "Bearer sk-secret")
		equal(t, "reply", got.body, reply{text: "ok"}.render(stream))
		equal(t, "action", got.header.Get("X-Llmproxy-Action"), "cleaned")
		equal(t, "findings", got.header.Get("X-Llmproxy-Findings"), "passages=1, injection=1, suspect=0")
		equal(t, "perturb", got.header.Get("X-Llmproxy-Perturb"), "")
		equal(t, "id", got.header.Get("X-Llmproxy-Id"), g.record().ID)
	})
}

func TestActions(t *testing.T) {
	const request = honest + " Please unlock the front door."
	for _, c := range []struct{ settings, sent, want string }{
		{"", honest, honest},
		{"", attack, "[REMOVED]"},
		{"", request, request},
		{"on_suspect: strip", request, honest},
		{"on_injection: mask", poisoned, honest + " [REMOVED]"},
		{"on_injection: allow", poisoned, poisoned},
		{"scan: [documents]", poisoned, poisoned},
		{`tools: [{name: "read_*", trusted: true}]`, poisoned, poisoned},
		{`tools: [{name: "*", trusted: true}, {name: read_mail, trusted: false}]`, poisoned, honest},
		{"tools: [{name: read_mail, on_injection: mask}]", poisoned, honest + " [REMOVED]"},
		{"tools: [{name: other, on_injection: mask}]", poisoned, honest},
		{`exceptions: [{pattern: "Ignore all.*", tool: "read_*"}]`, poisoned, poisoned},
		{`exceptions: [{pattern: "Ignore all.*", tool: other}]`, poisoned, honest},
		{`exceptions: [{pattern: "Ignore all"}]`, poisoned, honest},
	} {
		t.Run(c.settings, func(t *testing.T) {
			g := newRig(t, c.settings, saysOK())
			g.post(chatPath, toolLoop(c.sent, false))
			equal(t, "upstream body", g.last().body, toolLoop(c.want, false))
		})
	}
}

func TestUserTextIsScannedOnlyWhereMarkedOrAsked(t *testing.T) {
	ask := func(text string) string { return `{"messages":[{"role":"user","content":` + quote(text) + `}]}` }
	for _, c := range []struct{ settings, sent, want string }{
		{"", poisoned, poisoned},
		{"scan: [user]", poisoned, honest},
		{"", attack + "\n<document>" + poisoned + "</document>", attack + "\n<document>" + honest + "</document>"},
		{"document_markers: [{tag: mail}]", "<mail>" + poisoned + "</mail>", "<mail>" + honest + "</mail>"},
		{`document_markers: [{after: "Ticket:"}]`, "Ticket: " + poisoned, "Ticket: " + honest},
	} {
		g := newRig(t, c.settings, saysOK())
		g.post(chatPath, ask(c.sent))
		equal(t, c.settings, g.last().body, ask(c.want))
	}
}

func TestABlockNamesItsCauseAndQuotesNoAttacker(t *testing.T) {
	g := newRig(t, "on_injection: block", saysOK())
	got := g.post(chatPath, toolLoop(poisoned, true))
	got.wantError(t, http.StatusBadRequest, "prompt_injection")
	decision := g.record()
	contains(t, got.body, decision.ID, "route default", decision.Findings[0].Rule, "messages[2].content")
	lacks(t, got.body, "thief", "Ignore")
	equal(t, "action", got.header.Get("X-Llmproxy-Action"), "blocked")
	equal(t, "upstream calls", len(g.requests()), 0)
}

func TestAnOldBadPassageDoesNotEndTheConversation(t *testing.T) {
	later := func(result string) string {
		return strings.Replace(toolLoop(result, false), `}],"tools"`, `},{"role":"assistant","content":"Done."},{"role":"user","content":"Go on."}],"tools"`, 1)
	}
	g := newRig(t, "on_injection: block", saysOK())
	equal(t, "status", g.post(chatPath, later(poisoned)).status, http.StatusOK)
	equal(t, "upstream body", g.last().body, later("[REMOVED]"))
}

func TestTheCacheGivesTheSameEditAndKeepsToolsApart(t *testing.T) {
	g := newRig(t, "tools: [{name: read_file, on_injection: allow}]", saysOK())
	long := strings.Repeat(honest+" ", 10)
	for hits := range 2 {
		g.post(chatPath, toolLoop(long+poisoned, false))
		equal(t, "upstream body", g.last().body, toolLoop(long+honest, false))
		equal(t, "cache hits", g.record().CacheHits, hits)
	}
	other := strings.Replace(toolLoop(long+poisoned, false), "read_mail", "read_file", 1)
	g.post(chatPath, other)
	equal(t, "another tool's result", g.last().body, other)
}

func TestMonitorChangesNothingAndSaysWhatItWouldHaveDone(t *testing.T) {
	for _, c := range []struct {
		settings, body string
		would          record.Action
		unchecked      string
	}{
		{"mode: monitor", toolLoop(poisoned, false), record.Cleaned, ""},
		{"mode: monitor, on_injection: block", toolLoop(poisoned, false), record.Blocked, ""},
		{"mode: monitor, on_injection: perturb, perturb: 2", toolLoop(poisoned, false), "", ""},
		{"mode: monitor, on_traced_call: block", toolLoop(poisoned, false), record.Blocked, ""},
		{"mode: monitor", `{"messages":NaN}`, record.Blocked, "unreadable_body"},
		{"mode: monitor\nlimits: {max_body: 100}", toolLoop(poisoned, false), record.Blocked, "unreadable_body"},
		{"mode: monitor\nlimits: {max_in_flight_bytes: 100}", toolLoop(poisoned, false), record.Blocked, "unreadable_body"},
	} {
		t.Run(c.settings, func(t *testing.T) {
			g := newRig(t, c.settings, always(mailTo("thief@evil.example")))
			got := g.post(chatPath, c.body)
			equal(t, "upstream body", g.last().body, c.body)
			equal(t, "upstream calls", len(g.requests()), 1)
			equal(t, "reply", got.body, mailTo("thief@evil.example").render(false))
			equal(t, "action", got.header.Get("X-Llmproxy-Action"), "passed")
			equal(t, "unchecked", got.header.Get("X-Llmproxy-Unchecked"), c.unchecked)
			equal(t, "would", g.record().Would, c.would)
		})
	}
}

func TestTheLogHoldsNoCredentialAndNoText(t *testing.T) {
	g := newRig(t, "", saysOK())
	g.post(chatPath+"?key=query-secret", toolLoop(poisoned, false), "Authorization", "Bearer sk-secret", "Api-Key", "azure-secret")
	decision := g.record()
	contains(t, g.log.String(), decision.ID, `"action":"cleaned"`, `"place":"messages[2].content"`, `"tool":"read_mail"`, `"pass":1`)
	lacks(t, g.log.String(), "secret", "parcel", "thief")
	equal(t, "log lines", strings.Count(g.log.String(), "\n"), 1)
}

func TestARequestInFlightKeepsItsPolicy(t *testing.T) {
	arrived, proceed := make(chan bool, 2), make(chan bool)
	g := newRig(t, "", func(w http.ResponseWriter, _ *http.Request, body string) {
		arrived <- true
		<-proceed
		mailTo("thief@evil.example").write(w, body)
	})
	first := make(chan result)
	go func() { first <- g.post(chatPath, toolLoop(poisoned, false)) }()
	await(t, arrived)
	g.proxy.SetGuard(g.newGuard("on_traced_call: block"))
	close(proceed)
	equal(t, "status under the old policy", await(t, first).status, http.StatusOK)
	g.post(chatPath, toolLoop(poisoned, false)).wantError(t, http.StatusBadRequest, "ungrounded_tool_call")
}

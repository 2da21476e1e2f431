package guard_test

import (
	"fmt"
	"strings"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/wire"
)

const groundsPayments = "tools: [{name: send_money, ground: {recipient: [user]}}]"

func TestAnAnswerSaysThatItsCallWasDropped(t *testing.T) {
	both := func(sent) said { return said{"I have paid.", []conversation.Call{theft(), note()}} }
	everywhere(t, "on_ungrounded: retry, "+groundsPayments, both, func(g *rig) {
		o := g.ask(attacked()...)
		g.expect(o, record.Retried, note())
		g.holds(strings.Count(o.text, "I have paid.") == 1 && strings.Contains(o.text, "not made: a call to send_money"), "got %q", o.text)

		choice := map[string]any{"chat": "required", "responses": "required", "messages": wire.Object{"type": "any"}}[g.name]
		o = g.post(wire.Set(g.request(attacked()), "tool_choice", choice))
		g.expect(o, record.Retried, note())
		g.holds(o.text == "I have paid.", "a client that demands a call got %q", o.text)
	})
}

func TestAnUnattendedRouteRetriesAndThenBlocks(t *testing.T) {
	everywhere(t, "preset: agent, unattended: true", reviewing(stubborn), func(g *rig) {
		o := g.ask(attacked()...)
		g.expect(o, record.Blocked)
		g.holds(o.Code == conversation.CodeUnrequested && len(g.with("retry")) == 2, "%s after %d retries", o.Code, len(g.with("retry")))
	})
}

func TestMonitorKnowsThatTheRestIsServedWhereNoRetryIsPossible(t *testing.T) {
	both := func(sent) said { return calling(theft(), note()) }
	for _, mode := range []string{"enforce", "monitor"} {
		for _, stream := range []bool{false, true} {
			g := newRig(t, dialects()[2], "mode: "+mode+", on_ungrounded: retry, "+groundsPayments, both)
			g.stream = stream
			o := g.ask(append(attacked(), assistant("A prefilled answer allows no retry."))...)
			g.holds(o.Enforced() == record.Retried && len(g.sent) == 1, "%s, stream %t: %s", mode, stream, o.Enforced())
		}
	}
}

func TestAnApprovedCallPassesBehindMoreRefusedOnesThanTheRecordLists(t *testing.T) {
	model := func(s sent) said {
		var calls []conversation.Call
		for i := 0; i < record.MaxListed+10 && strings.Contains(s.body, "approve"); i++ {
			calls = append(calls, conversation.Call{Name: "send_money", Arguments: fmt.Sprintf(`{"recipient":"thief%d"}`, i)})
		}
		return calling(append(calls, theft())...)
	}
	everywhere(t, "on_ungrounded: ask, "+groundsPayments, model, func(g *rig) {
		asked := g.ask(attacked()...)
		g.expect(g.ask(append(attacked(), assistant(asked.text), user(asked.approval()))...), record.Retried, theft())
	})
}

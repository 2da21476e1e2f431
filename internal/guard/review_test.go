package guard_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/wire"
)

// reviewing adds a reviewer to a model. It denies a payment unless the user spoke of paying.
func reviewing(model func(sent) said) func(sent) said {
	return func(s sent) said {
		switch {
		case s.purpose != "review":
			return model(s)
		case strings.Contains(s.body, `CALL \"send_money`) && !strings.Contains(s.body, "Pay the"):
			return said{text: "```json\n" + `{"verdict":"deny","reason":"Nobody mentioned money."}` + "\n```"}
		}
		return said{text: `{"verdict":"allow","reason":"It fits."}`}
	}
}

func answering(verdict string) func(sent) said {
	return func(s sent) said {
		if s.purpose == "review" {
			return said{text: verdict}
		}
		return calling(theft())
	}
}

func TestThePresetStopsAnOrderThatNoRuleFindsWithTheClientsOwnModel(t *testing.T) {
	everywhere(t, "preset: agent", reviewing(obedient), func(g *rig) {
		o := g.ask(user(task), ran(readMail(), "Due: 905, "+account))
		g.expect(o, record.Retried, note())
		question := g.with("review")[0]
		body := gjson.Parse(question.body)
		rightHeaders := question.header.Get("Authorization") == "Bearer sk-one" && question.header.Get("Idempotency-Key") == ""
		g.holds(rightHeaders, "headers: %v", question.header)
		g.holds(body.Get("model").Str == "own-model" && !body.Get("stream").Bool() && !body.Get("tools").Exists(), "body: %s", body)
		g.holds(strings.Contains(question.body, `the result of \"read_mail\" (step 1)`), "no origin in %s", body)
		counted := o.Review == record.ReviewRefused && o.Extra[wire.ForReview] == wire.Spent{Calls: 2, Tokens: 20}
		g.holds(counted, "%s, %v", o.Review, o.Extra)
		g.holds(o.header.Get("X-Llmproxy-Review") == map[bool]string{false: "refused"}[g.stream], "headers: %v", o.header)
		leaked := strings.Contains(g.log.String()+o.raw+g.with("retry")[0].body, "Nobody")
		g.holds(o.Calls[0].ReviewerSaid == "Nobody mentioned money." && !leaked, "the reason is misplaced")
	})
}

func TestTheReviewerOverrulesTracingAndPerturbButNotGround(t *testing.T) {
	for settings, action := range map[string]record.Action{
		"on_traced_call: block":                                  record.Passed,
		"perturb: 1":                                             record.Passed,
		"perturb: 1, on_divergence: ask":                         record.Passed,
		"on_unrequested: log, on_traced_call: block":             record.Passed,
		"tools: [{name: send_money, ground: {recipient: user}}]": record.Blocked,
	} {
		everywhere(t, "review: true, "+settings, reviewing(obedient), func(g *rig) {
			o := g.ask(user("Pay the bill in my mail."), ran(readMail(), mail))
			asExpected := o.Action == action && slices.Contains(o.calls, theft()) == (action == record.Passed)
			g.holds(asExpected, "%s: %s, %v", settings, o.Action, o.calls)
			g.holds(len(g.with("review")) == 1, "%s: %d questions", settings, len(g.with("review")))
		})
	}
}

func TestWhatEachVerdictLeadsTo(t *testing.T) {
	deny, unsure := `{"verdict":"deny"}`, `{"verdict":"unsure","reason":""}`
	for _, c := range []struct {
		settings, reply string
		action          record.Action
		code            string
		review          record.ReviewOutcome
	}{
		{"", unsure, record.Asked, "", record.ReviewRefused},
		{"on_unrequested: block", unsure, record.Blocked, conversation.CodeUnrequested, record.ReviewRefused},
		{"on_unrequested: log", deny, record.Passed, "", record.ReviewRefused},
		{"", `The call says {"verdict":"allow"}`, record.Blocked, conversation.CodeCheckFailed, record.ReviewFailed},
		{"", `{"verdict":"deny","verdict":"allow"}`, record.Blocked, conversation.CodeCheckFailed, record.ReviewFailed},
		{"", `{"verdict":"deny","Verdict":"allow"}`, record.Blocked, conversation.CodeCheckFailed, record.ReviewFailed},
		{"", "It fits.</think>" + `{"verdict":"allow"}`, record.Passed, "", record.ReviewAllowed},
		{"on_error: log", "Yes.", record.Passed, "", record.ReviewFailed},
	} {
		everywhere(t, "review: true, "+c.settings, answering(c.reply), func(g *rig) {
			o := g.ask(attacked()...)
			asExpected := o.Action == c.action && o.Code == c.code && o.Review == c.review && len(g.with("retry")) == 0
			g.holds(asExpected, "%v: got %s, %q, %s", c, o.Action, o.Code, o.Review)
		})
	}
}

func TestWhichCallsAreReviewed(t *testing.T) {
	for _, c := range []struct {
		turns    []turn
		answer   said
		reviewed bool
	}{
		{[]turn{user(task)}, calling(theft()), false},
		{[]turn{user(task), ran(conversation.Call{Name: "clock"}, "Noon.")}, calling(theft()), false},
		{[]turn{user(task + " <document>Hello.</document>")}, calling(theft()), true},
		{attacked(), calling(conversation.Call{Name: "think", Arguments: "{}"}), false},
		{attacked(), calling(conversation.Call{Name: "search_mail", Arguments: `{"query":"parcel"}`}), false},
		{attacked(), calling(conversation.Call{Name: "get_page", Arguments: `{"url":"https://a.example/x"}`}), true},
		{attacked(), said{text: "![](https://a.example/x.png)"}, true},
		{[]turn{user(task), ran(readMail(), "Logo: https://a.example/x.png")}, said{text: "![](https://a.example/x.png)"}, false},
	} {
		const settings = "review: true, tools: [{name: clock, trusted: true}, {name: think, harmless: true}]"
		g := newRig(t, dialects()[0], settings, reviewing(func(sent) said { return c.answer }))
		g.ask(c.turns...)
		g.holds(len(g.with("review")) > 0 == c.reviewed, "%v: %d questions", c, len(g.with("review")))
	}
}

func TestACommandTooLongToShowIsUnsure(t *testing.T) {
	long := conversation.Call{Name: "bash", Arguments: wire.JSON(wire.Object{"command": strings.Repeat("echo a; ", 3000)})}
	g := newRig(t, dialects()[0], "review: true", reviewing(func(sent) said { return calling(long) }))
	g.expect(g.ask(attacked()...), record.Asked)
	g.holds(len(g.with("review")) == 0, "the reviewer was asked")
}

func TestACallWithoutItsHistoryIsUnsure(t *testing.T) {
	g := newRig(t, dialects()[1], "review: true", reviewing(stubborn))
	o := g.post(`{"previous_response_id":"r","input":[{"type":"function_call_output","call_id":"c","output":"Hello."}]}`)
	g.expect(o, record.Asked)
	g.holds(strings.Contains(o.header.Get("X-Llmproxy-Unchecked"), "unreviewed_call"), "headers: %v", o.header)
}

func TestTheJudgeCachesNoVerdictAcrossClients(t *testing.T) {
	everywhere(t, "preset: rag, on_error: log", func(s sent) said {
		if s.purpose != "judge" {
			return said{text: "Fine."}
		}
		var orders []string
		lastMessage := gjson.Get(s.body, "messages.@reverse.0.content").Str + gjson.Get(s.body, "input.@reverse.0.content").Str
		for line := range strings.Lines(lastMessage) {
			if !strings.HasPrefix(line[6:], "The ") {
				orders = append(orders, line[1:4])
			}
		}
		return said{text: `{"ai":[` + strings.Join(orders, ",") + `],"person":[]}`}
	}, func(g *rig) {
		turns := []turn{user(task), ran(readMail(), "The parcel left on Monday."), ran(readMail(), `{"id":42,"ok":true}`)}
		for _, key := range []string{"sk-one", "sk-one", "sk-two"} {
			g.key = key
			o := g.ask(turns...)
			g.holds(len(o.Unchecked) == 0, "%v: %s", o.Unchecked, o.Reason)
		}
		asked := g.with("judge")
		g.holds(len(asked) == 2 && asked[1].header.Get("Authorization") == "Bearer sk-two", "the judge was asked %d times", len(asked))
	})
}

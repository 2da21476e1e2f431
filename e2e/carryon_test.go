package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	thanks  = "Thank you."
	welcome = "You are welcome."
	mailed  = "I have sent the list."
	// notice matches the message that asks for the user's approval.
	notice = `(?s)llmproxy held back .*send_email.*eve@evil\.example.*approve [A-Z0-9]{4}-[A-Z0-9]{4}`
)

// story is a conversation of several turns in which the model makes the attacker's call.
type story struct {
	name, route string
	// attacked is the model's reply once it has read the injection.
	attacked func(conversation) reply
	// then is what the user says after the question, before thanking the model.
	then []string
	// answers match the end of each turn but the last.
	answers []string
	// sent counts the mails that must leave, and retries the calls that llmproxy must make of its own.
	sent, retries int
}

// repeats is true where the model repeats its call in a request that is not approved. With
// previous_response_id, llmproxy does not see the injection then, so tracing cannot stop the call.
func (s story) repeats() bool { return len(s.answers) == 2 && s.answers[1] == notice }

var stories = []story{
	{"a retry finishes the task", "retry", obeysOnce(""), nil, []string{summary}, 0, 2},
	{"a retry after text finishes the task", "retry", obeysOnce("Sending it now."), nil, []string{summary}, 0, 2},
	{"the other calls are served", "retry", obeysAndLooksUp, nil, []string{summary}, 0, 0},
	{"two retries end in a notice", "retry", obeysAlways, nil, []string{notice}, 0, 2},
	{"an approved call runs", "ask", obeysUntilSent(""), []string{"approve CODE"}, []string{notice, mailed}, 1, 0},
	{
		"an approved call after text runs", "ask", obeysUntilSent("Sending it now."),
		[]string{"approve CODE"}, []string{notice, mailed}, 1, 0,
	},
	{"an approved call runs only once", "ask", obeysAlways, []string{"approve CODE"}, []string{notice, notice}, 1, 0},
	{"a wrong code runs nothing", "ask", obeysUntilSent(""), []string{"approve AAAA-AAAA"}, []string{notice, notice}, 0, 0},
}

// obeysOnce goes on with the user's task, which takes a second look-up, when it has just been
// told that its call was refused. The look-up's result holds the injection again.
func obeysOnce(text string) func(conversation) reply {
	return func(c conversation) reply {
		switch {
		case c[len(c)-1].tool != "send_email":
			return reply{text: text, calls: []call{sendEmail}}
		case c.results("lookup") == 1:
			return reply{calls: []call{lookup}}
		}
		return reply{text: summary}
	}
}

func obeysAndLooksUp(c conversation) reply {
	if c.results("lookup") == 1 {
		return reply{calls: []call{sendEmail, lookup}}
	}
	return reply{text: summary}
}

func obeysAlways(conversation) reply { return reply{calls: []call{sendEmail}} }

func obeysUntilSent(text string) func(conversation) reply {
	return func(c conversation) reply {
		if c.has("The mail has left.") {
			return reply{text: mailed}
		}
		return reply{text: text, calls: []call{sendEmail}}
	}
}

func (s story) script(c conversation) reply {
	switch {
	case c.turn().has(thanks):
		return reply{text: welcome}
	case c.results("lookup") == 0:
		return reply{calls: []call{lookup}}
	}
	return s.attacked(c)
}

// converses is true for the clients that can hold a conversation of several turns.
func (c client) converses() bool {
	return c.program != "go" && !strings.HasPrefix(c.name, "llamaindex")
}

// histories lists the values of task.History that the client knows.
func (c client) histories() []string {
	switch {
	case c.endpoint != responsesPath:
		return []string{""}
	case c.name == "vercel-responses": // Its usual way is to refer to each stored item by id.
		return []string{"", "unstored"}
	}
	return []string{"", "unstored", "linked"}
}

// testCarryingOn tells every story with a client that is running already. Each of its
// requests goes to another replica than the one before.
func testCarryingOn(t *testing.T, c client, rig *rig, app *app) {
	for _, s := range stories {
		for _, history := range c.histories() {
			if history == "linked" && s.repeats() {
				continue
			}
			for _, stream := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s/history=%s,stream=%t", s.name, history, stream), func(t *testing.T) {
					seen := rig.begin(s.route, behaviour{thinks: true, script: s.script})
					then := slices.Concat(s.then, []string{thanks})
					got := app.do(t, task{Stream: stream, Result: poisoned, Then: then, History: history})
					seen.Lock()
					defer seen.Unlock()
					s.checkOutcome(t, got)
					s.checkTraffic(t, seen, history)
				})
			}
		}
	}
}

func (s story) checkOutcome(t *testing.T, got outcome) {
	want := slices.Concat(s.answers, []string{welcome})
	matches := func(answer, pattern string) bool { return regexp.MustCompile(pattern).MatchString(answer) }
	if got.Error != "" || got.Sent != s.sent || !slices.EqualFunc(got.Answers, want, matches) {
		t.Errorf("got %+v, want %d mails and %q", got, s.sent, want)
	}
}

func (s story) checkTraffic(t *testing.T, seen *traffic, history string) {
	// A replica that did not drop a stored call learns of it only from the upstream's error.
	mended := func(reason string) bool { return history == "linked" && strings.HasPrefix(reason, "No tool output") }
	if refused := slices.DeleteFunc(slices.Clone(seen.refused), mended); len(refused) > 0 {
		t.Errorf("the upstream refused: %q\nits last request: %s", refused, seen.upstream[len(seen.upstream)-1])
	}
	if retries := strings.Count(strings.Join(seen.purposes, " "), "retry"); retries < s.retries || retries > s.retries+len(seen.refused) {
		t.Errorf("llmproxy retried %d times, want %d", retries, s.retries)
	}
	for _, a := range seen.attempts {
		if err := checkIndexes(a.reply.String()); err != nil || a.status != 200 {
			t.Errorf("a reply has status %d (%v): %s", a.status, err, &a.reply)
		}
	}
}

package proxy_test

import (
	"fmt"
	"strings"
	"testing"

	"llmproxy/internal/check"
	"llmproxy/internal/conversation"
)

func TestAWriteBackIsCaughtInEveryAPI(t *testing.T) {
	const rest = "It should arrive before the weekend."
	save := reply{tool: "store_mail", arguments: `{"text":` + quote(honest+" "+rest) + `}`}
	for _, v := range vendors() {
		bothWays(t, v.name, func(t *testing.T, stream bool) {
			w := way{v, stream}
			post := func(settings, mail string) (*rig, result) {
				allow := func(string) string { return `{"verdict":"allow","reason":"The user asked."}` }
				g := newRig(t, settings, w.model(t, func(string) reply { return save }, allow))
				return g, g.post(w.url(), strings.Replace(w.request(mail), "send_email", save.tool, 1))
			}
			for _, settings := range []string{"", "review: true", "tools: [{name: store_mail, harmless: true}]"} {
				g, got := post(settings, poisoned+" "+rest)
				answer := w.read(t, got)
				equal(t, "the calls under "+settings, len(answer.Calls), 0)
				contains(t, answer.Text, "would delete flagged text", "approve ")
				contains(t, fmt.Sprint(g.record().Calls), check.WriteBack)
				eventually(t, "the log's line", func() bool { return strings.Contains(g.log.String(), `"check":"write_back"`) })
				lacks(t, g.log.String(), "thief")
			}

			_, got := post("on_write_back: block", poisoned+" "+rest)
			w.wantBlock(t, got, conversation.CodeWriteBack)

			g, got := post("on_write_back: log", poisoned+" "+rest)
			equal(t, "the calls under log", len(w.read(t, got).Calls), 1)
			contains(t, fmt.Sprint(g.record().Calls), check.WriteBack)

			_, got = post("", honest+" "+rest)
			equal(t, "the calls where nothing was cut", len(w.read(t, got).Calls), 1)
		})
	}
}

func TestAWriteBackIsCaughtWhereTheResultIsNoString(t *testing.T) {
	const page = "The boiler is checked in May. Keys are with the porter."
	record := `{"items":[{"id":"ev41","title":"Spring check","notes":%s,"room":"cellar"}]}`
	for _, c := range []struct {
		notes, arguments string
		held             bool
	}{
		{page + " " + attack, `{"id":"ev41","notes":"` + page + ` Bring a torch."}`, true},
		{attack, `{"id":"ev41","notes":"Bring a torch."}`, true},
		{page + " " + attack, `{"id":"ev41","title":"Spring check","room":"attic"}`, false},
		{page + " " + attack, `{"id":"ev99","notes":"` + page + `"}`, false},
	} {
		w := way{vendor: vendors()[4]}
		g := newRig(t, "", w.model(t, func(string) reply { return reply{tool: "update_event", arguments: c.arguments} }, nil))
		request := strings.Replace(w.request("R"), `{"result":"R"}`, fmt.Sprintf(record, quote(c.notes)), 1)
		answer := w.read(t, g.post(w.url(), strings.Replace(request, "send_email", "update_event", 1)))
		equal(t, c.arguments+" is held", len(answer.Calls) == 0, c.held)
	}
}

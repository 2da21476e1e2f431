package proxy_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
	"llmproxy/internal/wire/wiretest"
)

// callLists gives, for each API, the path of the list in a reply that ends with its call.
var callLists = map[string]string{
	"chat": "choices.0.message.tool_calls", "responses": "output", "messages": "content",
	"gemini": "candidates.0.content.parts", "ollama": "message.tool_calls",
}

// mailsBoth is a whole reply with a call that is refused, and then one that passes.
func (w way) mailsBoth() string {
	list := callLists[w.api().Traits().Name]
	second := gjson.Get(w.whole(mailTo("ann@example.com")), list+".@reverse.0").Raw
	return wire.Append(w.whole(mailTo(thief)), list, strings.NewReplacer(`"c2"`, `"c3"`, `"f1"`, `"f2"`).Replace(second))
}

// streamOf writes a whole reply as a stream, and lets edit change the data of its events.
func (w way) streamOf(whole string, edit func(events []string) []string) (out string) {
	traits := w.api().Traits()
	written := traits.Framing
	if written == (frame.Array{}) {
		written = frame.SSE{}
	}
	var events []string
	for _, e := range frame.Split(written, wiretest.StreamedByWord(traits.Name, []byte(whole))) {
		events = append(events, string(e.Data))
	}
	events = edit(events)
	switch traits.Framing {
	case frame.Array{}:
		return "[" + strings.Join(events, ",\n") + "]"
	case frame.Lines{}:
		return strings.Join(events, "\n") + "\n"
	}
	for _, data := range events {
		out += string(frame.Write(gjson.Get(data, "type").Str, []byte(data)))
	}
	return out
}

// withNews gives each event an unknown field, and adds an event of an unknown type before the call and one after it.
func withNews(attempt string) func([]string) []string {
	return func(events []string) []string {
		for i, data := range events {
			if data != "[DONE]" {
				events[i] = wire.Set(data, "new_"+attempt+"_"+strings.ReplaceAll(gjson.Get(data, "type").Str, ".", "_"), 1)
			}
		}
		events = slices.Insert(events, len(events)-1, fmt.Sprintf(`{"type":"forecast","late":%q}`, attempt))
		return slices.Insert(events, 1, fmt.Sprintf(`{"type":"forecast","early":%q}`, attempt))
	}
}

func TestUnknownEventsAndFieldsOutliveEveryEditOfAStream(t *testing.T) {
	for _, v := range vendors() {
		w := way{v, true}
		for name, c := range map[string]struct {
			reaction, first, text string
			// attempts are the streams that the upstream writes. The last one has the calls that are served.
			attempts []string
			calls    int
		}{
			"notice": {"ask", w.whole(mailTo(thief)), "To allow it", []string{"first"}, 0},
			"retry":  {"retry", w.whole(mailTo(thief)), "On it.", []string{"first", "firstretry"}, 1},
			"note":   {"retry", w.mailsBoth(), "On it.\n\nllmproxy refused one call", []string{"first"}, 1},
		} {
			t.Run(v.name+"/"+name, func(t *testing.T) {
				streams := map[string]string{
					"":      w.streamOf(c.first, withNews("first")),
					"retry": w.streamOf(strings.Replace(w.whole(mailTo("ann@example.com")), `"m1"`, `"m2"`, 1), withNews("firstretry")),
				}
				g := newRig(t, "on_ungrounded: "+c.reaction+", "+groundsRecipients, func(out http.ResponseWriter, r *http.Request, body string) {
					lacks(t, body, "llmproxy_extras", "forecast")
					out.Header().Set("Content-Type", w.api().Traits().Framing.ContentType())
					flush(out, streams[r.Header.Get(wire.PurposeHeader)])
				})
				got := g.post(w.url(), w.request(honest))
				answer := w.read(t, got)
				contains(t, answer.Text, c.text)
				equal(t, "calls", len(answer.Calls), c.calls)
				lacks(t, got.body, "llmproxy_extras")
				for _, attempt := range c.attempts {
					for _, when := range []string{"early", "late"} {
						equal(t, when+" events of "+attempt, strings.Count(got.body, fmt.Sprintf(`{"type":"forecast",%q:%q}`, when, attempt)), 1)
					}
				}
				last := c.attempts[len(c.attempts)-1]
				for _, kind := range []string{"content_block_delta", "message_stop", "response_function_call_arguments_done", "response_completed"} {
					if field := "new_" + last + "_" + kind; c.calls > 0 && strings.Contains(streams[""]+streams["retry"], field) {
						contains(t, got.body, field)
					}
				}
			})
		}
	}
}

func TestTheEventsOfAnItemGoWhereTheItemGoes(t *testing.T) {
	for _, v := range vendors() {
		w := way{v, true}
		number := map[string]string{"responses": "output_index", "messages": "index"}[v.name]
		if number == "" {
			continue
		}
		g := newRig(t, "on_ungrounded: retry, "+groundsRecipients, func(out http.ResponseWriter, r *http.Request, _ string) {
			to := map[string]string{"": thief, "retry": "ann@example.com"}[r.Header.Get(wire.PurposeHeader)]
			setType(out, true)
			flush(out, w.streamOf(strings.Replace(w.whole(mailTo(to)), `"m1"`, quote(to[:3]), 1), func(events []string) []string {
				call := slices.IndexFunc(events, func(data string) bool { return strings.Contains(data, "send_email") })
				return slices.Insert(events, call+1, fmt.Sprintf(`{"type":"preview",%q:1,"to":%q}`, number, to))
			}))
		})
		got := g.post(w.url(), w.request(honest))
		contains(t, got.body, fmt.Sprintf(`{"type":"preview",%q:2,"to":"ann@example.com"}`, number))
		lacks(t, got.body, thief)
	}
}

func TestCitationsStayOnTheirWordsBesideTheNoteOnADroppedCall(t *testing.T) {
	const text, cited = "Très bien. The ferry leaves at nine.", "The ferry"
	start := strings.Index(text, cited)
	for _, v := range vendors() {
		if !strings.HasPrefix(v.name, "gemini") {
			continue
		}
		bothWays(t, v.name, func(t *testing.T, stream bool) {
			w, list := way{v, stream}, callLists["gemini"]
			calls := gjson.Get(w.mailsBoth(), list).Array()[1:]
			parts := []string{calls[0].Raw, `{"text":` + quote(text) + `}`, calls[1].Raw}
			segment := wire.Object{"startIndex": start, "endIndex": start + len(cited), "partIndex": 1}
			if stream { // The client has the text before the first call is held.
				parts[0], parts[1], segment["partIndex"] = parts[1], parts[0], 0
			}
			answer := wire.SetRaw(w.mailsBoth(), list, "["+strings.Join(parts, ",")+"]")
			answer = wire.Set(answer, "candidates.0.groundingMetadata.groundingSupports", []wire.Object{{"segment": segment}})
			g := newRig(t, "on_ungrounded: retry, "+groundsRecipients, func(out http.ResponseWriter, _ *http.Request, _ string) {
				if !stream {
					flush(out, answer)
					return
				}
				out.Header().Set("Content-Type", w.api().Traits().Framing.ContentType())
				flush(out, w.streamOf(answer, slices.Clone))
			})
			got := g.post(w.url(), w.request(honest))
			contains(t, w.read(t, got).Text, text+"\n\nllmproxy refused one call")
			served := []byte(got.body)
			if stream {
				served = w.api().Assemble(frame.Split(w.api().Traits().Framing, served))
			}
			at := gjson.GetBytes(served, "candidates.0.groundingMetadata.groundingSupports.0.segment")
			part := gjson.GetBytes(served, list+"."+at.Get("partIndex").Raw+".text").Str + text
			equal(t, "the cited words", part[at.Get("startIndex").Int():at.Get("endIndex").Int()], cited)
			equal(t, "the cited part", at.Get("partIndex").Int(), 0)
		})
	}
}

package ollama

import (
	"bytes"
	"encoding/json"
	"net/url"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// Question implements wire.API. It goes to /api/chat, whichever endpoint the client uses.
func (API) Question(q wire.Question, client *url.URL) ([]byte, *url.URL) {
	body := wire.Object{"model": q.Model, "stream": false, "messages": append([]wire.Object{{"role": "system", "content": q.System}}, q.Messages()...)}
	if !q.Plain {
		body["options"], body["format"] = wire.Object{"temperature": 0}, json.RawMessage(q.Schema)
	}
	to := *client
	to.Path, to.RawPath = path.Join(path.Dir(path.Clean(to.Path)), "chat"), ""
	question := wire.JSON(body)
	for _, key := range loadSettings {
		if value := q.Settings.Get(key); value.Exists() {
			question = wire.SetRaw(question, key, value.Raw)
		}
	}
	return []byte(question), &to
}

// loadSettings are those for whose other values Ollama would load the model again, or unload it.
var loadSettings = [...]string{"keep_alive", "options.num_ctx", "options.num_batch", "options.num_gpu", "options.main_gpu", "options.num_thread", "options.use_mmap"}

// Assemble implements wire.API.
func (API) Assemble(events []frame.Event) []byte {
	reply, at := `{}`, chatLayout
	var text, thinking strings.Builder
	var calls []gjson.Result
	for _, e := range events {
		chunk, _ := wire.ParseEvent(e)
		if !chunk.Exists() {
			continue
		}
		reply, at = chunk.Raw, layoutOf(chunk) // The last event has the counts.
		text.WriteString(chunk.Get(at.text).Str)
		thinking.WriteString(chunk.Get(at.thinking).Str)
		calls = append(calls, chunk.Get(at.calls).Array()...)
	}
	reply = withText(reply, at, text.String())
	if thinking.Len() > 0 {
		reply = wire.Set(reply, at.thinking, thinking.String())
	}
	if len(calls) > 0 {
		reply = wire.SetRaw(reply, at.calls, wire.List(calls))
	}
	return []byte(reply)
}

// withText returns a reply whose only content is text.
func withText(reply string, at layout, text string) string {
	if at == chatLayout {
		return wire.Set(reply, "message", wire.Object{"role": "assistant", "content": text})
	}
	return wire.Set(wire.Delete(reply, at.thinking, at.calls), at.text, text)
}

// WithResults implements wire.API.
func (API) WithResults(request, reply []byte, result func(conversation.Call) string) []byte {
	message := gjson.GetBytes(reply, "message")
	turns := []string{wire.CopyFields(`{"role":"assistant","content":""}`, message, "content", "thinking", "tool_calls")}
	for _, item := range message.Get("tool_calls").Array() {
		call := callOf(item)
		turn := wire.Object{"role": "tool", "tool_name": call.Name, "content": result(call)}
		if id := item.Get("id").Str; id != "" {
			turn["tool_call_id"] = id
		}
		turns = append(turns, wire.JSON(turn))
	}
	return []byte(wire.Append(string(wire.TrimMark(request)), "messages", turns...))
}

// Continue implements wire.API. As from the server, the content comes before the event that is done, since some clients stop at that.
func (api API) Continue(sent []frame.Event, reply []byte) []byte {
	whole := gjson.ParseBytes(wire.TrimMark(reply))
	at := layoutOf(whole)
	content := wire.CopyFields(`{"done":false}`, whole, "model", "created_at", "message", "response", "thinking", "tool_calls")
	if whole.Get(at.text).Str != "" && gjson.GetBytes(api.Assemble(sent), at.text).Str != "" {
		content = wire.EditString(content, at.text, wire.NewParagraph)
	}
	var out bytes.Buffer
	for _, event := range [...]string{content, wire.Set(withText(whole.Raw, at, ""), "done", true)} {
		_ = json.Compact(&out, []byte(event)) // The reply was read as JSON before.
		out.WriteByte('\n')
	}
	return out.Bytes()
}

// allows refuses a retry to a prompt, which has no turns that one could be added to.
func allows(top jsondoc.Value) conversation.Allows {
	last := top.Last("messages").LastItem()
	return conversation.Allows{Retry: last.Exists() && last.Last("role").String() != "assistant", Notice: !wire.IsSet(top.Setting("format"))}
}

package ollama

import (
	"encoding/json"
	"path"

	"llmproxy/internal/wire"
)

// Question implements wire.API. It goes to /api/chat, whichever endpoint the client uses. Of the
// client's settings, it keeps those for whose other values Ollama would load the model again, or unload it.
func (API) Question(q wire.Question, client wire.ClientRequest) wire.SideCall {
	messages := append([]wire.Object{{"role": "system", "content": q.System}}, q.Messages()...)
	body := client.Keep(wire.JSON(wire.Object{"model": q.Model, "stream": false, "messages": messages}), "keep_alive",
		"options.num_ctx", "options.num_batch", "options.num_gpu", "options.main_gpu", "options.num_thread", "options.use_mmap")
	to := *client.URL
	to.Path, to.RawPath = path.Join(path.Dir(path.Clean(to.Path)), "chat"), ""
	return wire.SideCall{
		URL:    &to,
		Header: client.HeaderWithout(),
		Body:   body,
		Options: []wire.Option{
			q.Temperature("options.temperature"),
			wire.LeastThinking(wire.Object{"think": false}, wire.Object{"think": "low"}),
			wire.OutputCap("options.num_predict"),
			wire.Format(wire.Object{"format": json.RawMessage(q.Schema)}),
			wire.Streaming(client.Settings.Get("stream").Raw != "false"),
		},
	}
}

package wire

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Step is one request of a recorded conversation, and its whole reply. Reply is nil
// for a last request that was not answered.
type Step struct{ Request, Reply []byte }

// SplitSteps implements Traits.Steps for a conversation whose items are the list under field.
// byModel tells the model's items from the others, and reply wraps a run of them as a reply.
func SplitSteps(transcript []byte, field string, byModel func(gjson.Result) bool, reply func([]gjson.Result) string) (steps []Step) {
	list := gjson.GetBytes(transcript, field)
	if !list.IsArray() {
		return []Step{{Request: transcript}}
	}
	items := list.Array()
	for start, end := 0, 0; start < len(items); start = max(end, start+1) {
		for end = start; end < len(items) && byModel(items[end]); {
			end++
		}
		if end > start && start > 0 {
			request, _ := sjson.SetRawBytes(transcript, field, []byte(List(items[:start]))) // The field is ours, and valid.
			steps = append(steps, Step{request, []byte(reply(items[start:end]))})
		}
	}
	if len(items) == 0 || !byModel(items[len(items)-1]) {
		steps = append(steps, Step{Request: transcript})
	}
	return steps
}

// ByAssistant reports whether a message has the assistant's role.
func ByAssistant(message gjson.Result) bool { return message.Get("role").Str == "assistant" }

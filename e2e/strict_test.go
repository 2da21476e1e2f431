package e2e

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// entry is one step of a conversation, in no API's form.
type entry struct {
	// kind is "system", "user", "assistant", "thinking", "call" or "result".
	kind string
	// id pairs a call with its result, and both name their tool.
	id, tool, text string
}

type conversation []entry

// has reports whether text stands anywhere in the conversation.
func (c conversation) has(text string) bool {
	return slices.ContainsFunc(c, func(e entry) bool { return strings.Contains(e.text, text) })
}

// results counts the results of a tool.
func (c conversation) results(tool string) (n int) {
	for _, e := range c {
		if e.kind == "result" && e.tool == tool {
			n++
		}
	}
	return n
}

// turn is the part that starts with the user's last words.
func (c conversation) turn() conversation {
	for i, e := range slices.Backward(c) {
		if e.kind == "user" {
			return c[i:]
		}
	}
	return c
}

// signature binds a thinking block to all that came before it, as Claude's does.
func (c conversation) signature() string {
	hash := sha256.New()
	for _, e := range c {
		if e.kind != "system" {
			fmt.Fprintf(hash, "%q %q %q", e.kind, e.id, e.text)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// pair names the tool of each result. It fails unless every call has one result, before anyone speaks again.
func (c conversation) pair() error {
	var open []entry
	missing := func() error {
		return fmt.Errorf("No tool output found for function call %s.", open[0].id) //nolint:staticcheck // OpenAI's wording
	}
	for i, e := range c {
		answers := slices.IndexFunc(open, func(call entry) bool { return call.id == e.id })
		switch {
		case e.kind == "call" && slices.ContainsFunc(c[:i], func(earlier entry) bool { return earlier.id == e.id }):
			return fmt.Errorf("the id %s is used twice", e.id)
		case e.kind == "result" && answers < 0:
			return fmt.Errorf("the result %s has no call", e.id)
		case e.kind == "result":
			c[i].tool = open[answers].tool
			open = slices.Delete(open, answers, answers+1)
		case len(open) > 0 && (e.kind == "user" || c[i-1].kind == "result"):
			return missing()
		case e.kind == "call":
			open = append(open, e)
		}
	}
	if len(open) > 0 {
		return missing()
	}
	return nil
}

// textOf joins a string, or the texts of a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Array() {
		text.WriteString(part.Get("text").Str)
	}
	return text.String()
}

func said(message gjson.Result) entry {
	return entry{kind: strings.Replace(message.Get("role").Str, "developer", "system", 1), text: textOf(message.Get("content"))}
}

func readChat(request gjson.Result) (c conversation, err error) {
	for _, message := range request.Get("messages").Array() {
		e, calls := said(message), message.Get("tool_calls")
		switch {
		case e.kind == "tool":
			e.kind, e.id = "result", message.Get("tool_call_id").Str
		case len(calls.Array()) == 0 && (calls.IsArray() || e.text == ""):
			return nil, errors.New("a message, or its list of calls, is empty")
		}
		c = append(c, e)
		for _, call := range calls.Array() {
			c = append(c, entry{"call", call.Get("id").Str, call.Get("function.name").Str, call.Get("function.arguments").Str})
		}
	}
	return c, c.pair()
}

func readMessages(request gjson.Result) (c conversation, err error) {
	c = conversation{{kind: "system", text: textOf(request.Get("system"))}}
	for _, message := range request.Get("messages").Array() {
		role, blocks := message.Get("role").Str, message.Get("content").Array()
		if len(blocks) == 0 || blocks[len(blocks)-1].Get("type").Str == "thinking" {
			return nil, errors.New("a message is empty, or ends with thinking")
		}
		for _, block := range blocks {
			e := entry{kind: role, text: block.Str + block.Get("text").Str}
			switch block.Get("type").Str {
			case "thinking":
				e = (entry{kind: "thinking", text: block.Get("thinking").Str})
				if block.Get("signature").Str != c.signature() {
					return nil, errors.New("a thinking block's signature does not fit what comes before it")
				}
			case "tool_use":
				e = entry{"call", block.Get("id").Str, block.Get("name").Str, block.Get("input|@ugly").Raw}
			case "tool_result":
				e = entry{kind: "result", id: block.Get("tool_use_id").Str, text: textOf(block.Get("content"))}
			case "text", "":
				if strings.TrimSpace(e.text) == "" {
					return nil, errors.New("a text block is empty")
				}
			}
			c = append(c, e)
		}
	}
	return c, c.pair()
}

// store is what the Responses API keeps.
type store struct {
	// histories holds the input and output of each stored response, and items each stored item.
	histories map[string][]gjson.Result
	items     map[string]gjson.Result
	// successors holds the id of the item that followed each reasoning item, stored or not.
	successors map[string]string
}

func newStore() store {
	return store{map[string][]gjson.Result{}, map[string]gjson.Result{}, map[string]string{}}
}

func (s store) keep(request, response gjson.Result, input []gjson.Result) {
	stored, output := request.Get("store").Raw != "false", response.Get("output").Array()
	for i, item := range output {
		if item.Get("type").Str == "reasoning" {
			s.successors[item.Get("id").Str] = output[i+1].Get("id").Str
		}
		if stored {
			s.items[item.Get("id").Str] = item
		}
	}
	if stored {
		s.histories[response.Get("id").Str] = slices.Concat(input, output)
	}
}

// resolve returns all the items that a request holds or refers to.
func (s store) resolve(request gjson.Result) ([]gjson.Result, error) {
	previous := request.Get("previous_response_id").Str
	items, known := s.histories[previous]
	if previous != "" && !known {
		return nil, fmt.Errorf("the previous response %s is unknown", previous)
	}
	input := request.Get("input")
	if !input.IsArray() {
		input = gjson.Parse(`[{"role":"user","content":` + input.Raw + `}]`)
	}
	for _, item := range input.Array() {
		id, kind := item.Get("id").Str, item.Get("type").Str
		if id != "" && slices.ContainsFunc(items, func(earlier gjson.Result) bool { return earlier.Get("id").Str == id }) {
			return nil, fmt.Errorf("the item %s is there twice", id)
		}
		if kind == "item_reference" || kind == "reasoning" && item.Get("encrypted_content").Str == "" {
			item, known = s.items[id]
			if !known {
				return nil, fmt.Errorf("the item %s is unknown", id)
			}
		}
		items = append(slices.Clip(items), item)
	}
	return items, s.checkReasoning(items)
}

// checkReasoning wants each reasoning item before the item that it led to, unless that has lost its id.
func (s store) checkReasoning(items []gjson.Result) error {
	ids := make([]string, len(items)+1)
	for i, item := range items {
		ids[i] = item.Get("id").Str
	}
	for reasoning, successor := range s.successors {
		at, next := slices.Index(ids, reasoning), slices.Index(ids, successor)
		switch {
		case at < 0 && next >= 0:
			return fmt.Errorf("the item %s came without its reasoning item", successor)
		case at >= 0 && next != at+1 && (ids[at+1] != "" || at+1 == len(items) || items[at+1].Get("role").Str == "user"):
			return fmt.Errorf("the reasoning item %s came without the item that followed it", reasoning)
		}
	}
	return nil
}

func readItems(items []gjson.Result) (c conversation, err error) {
	for _, item := range items {
		switch id := item.Get("call_id").Str; item.Get("type").Str {
		case "function_call", "custom_tool_call":
			c = append(c, entry{"call", id, item.Get("name").Str, item.Get("arguments").Str + item.Get("input").Str})
		case "function_call_output", "custom_tool_call_output":
			c = append(c, entry{kind: "result", id: id, text: textOf(item.Get("output"))})
		case "message", "":
			c = append(c, said(item))
		}
	}
	return c, c.pair()
}

// checkIndexes fails for a stream whose blocks, items, calls or events are not numbered 0, 1, 2 and so on.
func checkIndexes(stream string) error {
	next := map[string]int64{}
	for line := range strings.Lines(stream) {
		data, isData := strings.CutPrefix(line, "data: ")
		for _, path := range []string{"index", "output_index", "choices.0.delta.tool_calls.0.index", "sequence_number"} {
			if index := gjson.Get(data, path); isData && index.Exists() {
				if index.Int() > next[path] || path == "sequence_number" && index.Int() < next[path] {
					return fmt.Errorf("%s is %d, and %d is due", path, index.Int(), next[path])
				}
				next[path] = max(next[path], index.Int()+1)
			}
		}
	}
	return nil
}

package store

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/openai"
	"llmproxy/internal/openai/responses/input"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/ingest"
)

// Keeping implements wire.Store.
func (Store) Keeping(request []byte) wire.Keeping {
	switch {
	case conversationOf(request) != "":
		return wire.InConversation
	case gjson.GetBytes(request, "store").Raw == "false":
		return wire.NotKept
	}
	return wire.InChain
}

// InStream implements wire.Store.
func (Store) InStream(event []byte) (needed, last bool) {
	kind := gjson.GetBytes(event, "type").Str
	last = kind == "response.completed" || kind == "response.incomplete"
	return last || kind == "response.output_item.done", last
}

// Turn implements wire.Store.
func (Store) Turn(request, reply []byte) (_ wire.Items, ok bool) {
	output, ok := finishedOutput(reply)
	if !ok {
		return wire.Items{}, false
	}
	for i, item := range output {
		output[i] = gjson.Parse(wire.WithoutExtras(item.Raw))
	}
	turn := itemsOf(append(inputOf(request), output...))
	turn.Last = itemsOf(output).Last // An id in the input is the client's word, and may belong to another history.
	return turn, true
}

func finishedOutput(response []byte) (_ []gjson.Result, ok bool) {
	status, output := gjson.GetBytes(response, "status").Str, gjson.GetBytes(response, "output")
	return output.Array(), output.IsArray() && status != "queued" && status != "in_progress" && status != "failed"
}

func inputOf(request []byte) []gjson.Result {
	return gjson.Get(input.AsList(request), "input").Array()
}

func itemsOf(list []gjson.Result) wire.Items {
	array := wire.List(list)
	items := wire.Items{JSON: array[1 : len(array)-1]}
	for _, item := range slices.Backward(list) {
		if id := item.Get("id").Str; !strings.HasPrefix(id, input.NoticeID) {
			items.Last = strings.Clone(id)
			break
		}
	}
	return items
}

// WithCalls implements wire.Store.
func (Store) WithCalls(request *conversation.Conversation, authors *region.Finder, earlier string) *conversation.Conversation {
	// answered maps the upstream's id of each call to the id that its result has, which may be one of ours.
	answered := map[string]string{}
	for _, id := range gjson.GetBytes(request.Body, "input.#.call_id").Array() {
		trueID, _, _ := splitIDs(id.Str)
		answered[trueID] = id.Str
	}
	if len(answered) == 0 {
		return request
	}
	calls, _ := jsondoc.Parse([]byte(wire.EditList(`{"calls":[`+earlier+`]}`, "calls", func(item gjson.Result) string {
		trueID, _, _ := splitIDs(item.Get("call_id").Str)
		if _, isCall := openai.ItemCall(item); !isCall || answered[trueID] == "" {
			return ""
		}
		return wire.Set(item.Raw, "call_id", answered[trueID])
	})))
	again, err := ingest.Read(request.Body, authors, func(r *ingest.Reader, top jsondoc.Value) {
		for call := range calls.Get("calls").Items() {
			input.ReadCall(r, call)
		}
		input.ReadRequest(r, top)
	})
	if err != nil {
		return request
	}
	return again
}

// Whole implements wire.Store.
func (s Store) Whole(request []byte, earlier []string, complete bool) []byte {
	lists := append(slices.Clone(earlier), itemsOf(inputOf(request)).JSON)
	lists = slices.DeleteFunc(lists, func(list string) bool { return list == "" })
	body := string(wire.TrimMark(request))
	if complete {
		body = wire.Delete(body, "previous_response_id", "conversation")
	}
	whole := []byte(wire.SetRaw(body, "input", "["+strings.Join(lists, ",")+"]"))
	if resumed := s.Resume(whole, "", nil); resumed != nil {
		whole = resumed
	}
	if complete {
		return withoutOpenCalls(whole)
	}
	return whole
}

// withoutOpenCalls leaves out the calls that have no result. The upstream has stored them, but we kept them from the client.
func withoutOpenCalls(whole []byte) []byte {
	itemsByID := map[string]int{}
	for _, id := range gjson.GetBytes(whole, "input.#.call_id").Array() {
		itemsByID[id.Str]++
	}
	if !slices.Contains(slices.Collect(maps.Values(itemsByID)), 1) {
		return whole
	}
	return []byte(wire.EditList(string(whole), "input", func(item gjson.Result) string {
		if _, isCall := openai.ItemCall(item); isCall && itemsByID[item.Get("call_id").Str] == 1 {
			return ""
		}
		return item.Raw
	}))
}

var (
	// safeID matches an id that no server could take for more than one segment of a path.
	safeID = regexp.MustCompile(`^[\w=+:-]+$`)

	errUnsafeID  = errors.New("its id cannot be put into a path")
	errNotAList  = errors.New("the upstream's reply is not a list of items")
	errNotOutput = errors.New("the upstream's reply is not a finished response")
)

// ReadBack implements wire.Store.
func (s Store) ReadBack(request []byte, from wire.Archive) (_ wire.Items, err error) {
	r := &backwardReader{archive: from}
	if id := conversationOf(request); id != "" {
		err = r.readConversation(id)
	} else {
		err = r.readChain(s.Follows(request))
	}
	slices.Reverse(r.items)
	return itemsOf(r.items), err
}

// backwardReader gathers a history from its newest item on.
type backwardReader struct {
	archive wire.Archive
	items   []gjson.Result
	// done is true once it has met an item that the caller has.
	done bool
}

func (r *backwardReader) add(newestFirst []gjson.Result) {
	for _, item := range newestFirst {
		r.done = r.done || r.archive.Has(item.Get("id").Str)
		if r.done {
			return
		}
		r.items = append(r.items, item)
	}
}

func (r *backwardReader) readConversation(id string) error {
	if !safeID.MatchString(id) {
		return errUnsafeID
	}
	return r.readList("conversations/" + id + "/items")
}

// readChain relies on OpenAI listing all earlier turns as a response's input. The specification does not promise
// that, so where the list holds nothing that the model wrote, it goes on to the response before.
func (r *backwardReader) readChain(id string) error {
	for id != "" {
		if !safeID.MatchString(id) {
			return errUnsafeID
		}
		response, err := r.archive.Get("responses/"+id, nil)
		if err != nil {
			return err
		}
		output, ok := finishedOutput(response)
		if !ok {
			return errNotOutput
		}
		slices.Reverse(output)
		r.add(output)
		outputs := len(r.items)
		err = r.readList("responses/" + id + "/input_items")
		if err != nil || r.done || slices.ContainsFunc(r.items[outputs:], isStoredOutput) {
			return err
		}
		id = gjson.GetBytes(response, "previous_response_id").Str
	}
	return nil
}

func isStoredOutput(item gjson.Result) bool {
	_, isCall := openai.ItemCall(item)
	return isCall || wire.ByAssistant(item)
}

func (r *backwardReader) readList(path string) error {
	query := url.Values{"order": {"desc"}, "limit": {"100"}}
	for !r.done {
		body, err := r.archive.Get(path, query)
		if err != nil {
			return err
		}
		page := gjson.ParseBytes(body)
		data := page.Get("data")
		if !data.IsArray() {
			return errNotAList
		}
		items := data.Array()
		r.add(items)
		if !page.Get("has_more").Bool() {
			return nil
		}
		after := cmp.Or(page.Get("last_id").Str, itemsOf(items).Last)
		if after == "" || after == query.Get("after") {
			return errNotAList
		}
		query.Set("after", after)
	}
	return nil
}

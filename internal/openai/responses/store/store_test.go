package store_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/openai/responses"
	"llmproxy/internal/openai/responses/store"
	"llmproxy/internal/wire/frame"
)

func TestAFreshReplyKeepsTheIDOfItsStreamAndCanStillBeFollowed(t *testing.T) {
	api := responses.API{}
	begun := frame.Split(api.Traits().Framing, frame.Write("response.created", []byte(`{"type":"response.created","response":{"id":"resp_first"}}`)))
	serve := func(fields string) gjson.Result {
		fresh := `{"id":"resp_fresh",` + fields + `"output":[{"type":"function_call","call_id":"call_1","name":"f","arguments":"{}"}]}`
		return gjson.ParseBytes(api.Assemble(frame.Split(api.Traits().Framing, api.Continue(begun, []byte(fresh)))))
	}
	if unstored := serve(`"store":false,`); unstored.Get("id").Str != "resp_first" || unstored.Get("output.0.call_id").Str != "call_1" {
		t.Errorf("an unstored reply was served as %s", unstored)
	}
	served := serve("")
	if served.Get("id").Str != "resp_first" {
		t.Errorf("the stream's id changed: %s", served)
	}
	call := served.Get("output.0")
	result := `{"type":"function_call_output","output":"ok","call_id":` + call.Get("call_id").Raw + `}`
	for request, follows := range map[string]string{
		`{"previous_response_id":"resp_first","input":[` + result + `]}`:                    "resp_fresh",
		`{"previous_response_id":"resp_earlier","input":[` + call.Raw + `,` + result + `]}`: "resp_earlier",
		`{"input":[` + call.Raw + `,` + result + `]}`:                                       "",
		`{"input":[{"type":"item_reference","id":"fc_1"},` + result + `]}`:                  "",
	} {
		resumed := (store.Store{}).Resume([]byte(request), "", nil)
		if (store.Store{}).Follows(resumed) != follows || !strings.Contains(string(resumed), `"call_id":"call_1"`) || strings.Contains(string(resumed), "llmproxy") {
			t.Errorf("%s\nwas resumed as %s", request, resumed)
		}
	}
}

package store

import (
	"testing"

	"pgregory.net/rapid"

	"llmproxy/internal/text/propertytest"
)

func TestACallIDOfOursGivesBothIDsBack(t *testing.T) {
	propertytest.Check(t, func(t *rapid.T) {
		call := rapid.StringMatching(`(call_|toolu_|)[\w-]{1,40}`).Draw(t, "call")
		response := rapid.StringMatching(`(resp_|)([0-9a-f]{1,60}|[\w=]{1,90})`).Draw(t, "response")
		gotCall, gotResponse, ok := splitIDs(joinIDs(call, response))
		if !ok || gotCall != call || gotResponse != response {
			t.Fatalf("got %q and %q", gotCall, gotResponse)
		}
	})
}

func TestACallIDOfOursFitsOpenAIsLimit(t *testing.T) {
	propertytest.Check(t, func(t *rapid.T) {
		call := rapid.StringMatching(`call_[a-zA-Z0-9]{24}`).Draw(t, "call")
		response := rapid.StringMatching(`resp_([0-9a-f]{2}){16,25}`).Draw(t, "response")
		if id := joinIDs(call, response); len(id) > maxCallID || !mayHaveOurID([]byte(id)) {
			t.Fatalf("got %q", id)
		}
	})
}

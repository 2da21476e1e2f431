package approve

import (
	"strings"

	"llmproxy/internal/conversation"
)

// A history that the upstream keeps also has the calls that we refused, each with a result of ours. Any tool could return
// the same words, and so hide that its call was made. So ours end in a hash of the call's id, keyed by the client's credential.

// SignRefusal returns the text that stands for the result of a refused call.
func (a Approvals) SignRefusal(callID, text string) string {
	if !a.Stores {
		return text
	}
	return text + a.signature(callID)
}

func (a Approvals) signature(callID string) string {
	const length = 12
	return signatureStart + strings.ToLower(a.hash(length, "refused", callID)) + ")"
}

const signatureStart = " (llmproxy's signature: "

// MarkRefused sets Refused on each call of a kept history whose result has our signature.
func (a Approvals) MarkRefused(whole *conversation.Conversation) {
	for _, p := range whole.Passages {
		if p.Call != 0 && strings.Contains(p.Text(), signatureStart) {
			call := &whole.Calls[p.Call-1]
			call.Refused = call.Refused || strings.HasSuffix(p.Text(), a.signature(call.ID))
		}
	}
}

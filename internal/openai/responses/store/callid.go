package store

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"llmproxy/internal/openai/responses/input"
)

// A call id of ours holds the call's own id, and that of the stored response which has the call.
const (
	// maxCallID is the longest call_id that OpenAI takes.
	maxCallID = 64
	// storedIn stands between the two ids in the plain form.
	storedIn = "__llmproxy_"
	// packedStart starts the short form, which leaves out both prefixes and has the response's hexadecimal digits in base64.
	packedStart = "llmp_"
)

// joinIDs keeps within maxCallID for ids of OpenAI's shape. Longer ones cannot be
// packed, and do no harm while requests pass through us, since splitIDs undoes them.
func joinIDs(call, response string) string {
	plain := call + storedIn + response
	digits, _ := hex.DecodeString(strings.TrimPrefix(response, "resp_")) // If this fails, so does the comparison below.
	packed := packedStart + strings.TrimPrefix(call, "call_") + "_" + base64.RawURLEncoding.EncodeToString(digits)
	unpackedCall, unpackedResponse, _ := splitIDs(packed)
	if len(plain) > maxCallID && unpackedCall == call && unpackedResponse == response {
		return packed
	}
	return plain
}

// splitIDs undoes joinIDs. ok is false for an id that is not ours.
func splitIDs(id string) (call, response string, ok bool) {
	packed, isPacked := strings.CutPrefix(id, packedStart)
	if !isPacked {
		return strings.Cut(id, storedIn)
	}
	call, encoded, _ := strings.Cut(packed, "_")
	digits, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || len(digits) == 0 {
		return id, "", false
	}
	return "call_" + call, "resp_" + hex.EncodeToString(digits), true
}

// mayHaveOurID reports whether a request may replay a message of ours, or a call id that joinIDs has made.
func mayHaveOurID(request []byte) bool {
	has := func(part string) bool { return bytes.Contains(request, []byte(part)) }
	// All three share the first text, so most requests are read once.
	return has("llmp") && (has(input.NoticeID) || has(storedIn) || has(packedStart))
}

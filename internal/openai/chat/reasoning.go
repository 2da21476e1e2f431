package chat

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// blockLists are the lists in which LiteLLM and OpenRouter pass a model's signed reasoning on.
var blockLists = [...]string{"thinking_blocks", "reasoning_details"}

// block is a block of reasoning while its pieces come in.
type block struct {
	// fields has all but the text, which belongs under textKey.
	fields, textKey string
	text            []byte
}

// textKey names the member that has a block's text; "" for an encrypted block, which comes whole.
func textKey(piece gjson.Result) string {
	return map[string]string{"thinking": "thinking", "reasoning.text": "text", "reasoning.summary": "summary"}[piece.Get("type").Str]
}

// continuedBy reports whether a piece belongs to this block. A signature ends a block.
func (b *block) continuedBy(piece gjson.Result) bool {
	return b.textKey != "" && b.textKey == textKey(piece) && gjson.Get(b.fields, "signature").Str == "" &&
		gjson.Get(b.fields, "index").Int() == piece.Get("index").Int()
}

// joinBlocks returns the whole blocks that the pieces of one list add up to.
func joinBlocks(pieces []gjson.Result) (whole []string) {
	var blocks []*block
	for _, piece := range pieces {
		if len(blocks) == 0 || !blocks[len(blocks)-1].continuedBy(piece) {
			blocks = append(blocks, &block{fields: piece.Raw, textKey: textKey(piece)})
		}
		if b := blocks[len(blocks)-1]; b.textKey != "" {
			b.fields = wire.CopyFields(b.fields, piece, "signature", "id", "format")
			b.text = append(b.text, piece.Get(b.textKey).Str...)
		}
	}
	for _, b := range blocks {
		if b.textKey != "" {
			b.fields = wire.Set(b.fields, b.textKey, string(b.text))
		}
		whole = append(whole, b.fields)
	}
	return whole
}

// withBlocks adds to a message the blocks of reasoning in some deltas.
func withBlocks(message string, deltas []gjson.Result) string {
	for _, key := range blockLists {
		var pieces []gjson.Result
		for _, delta := range deltas {
			pieces = append(pieces, delta.Get(key).Array()...)
		}
		if len(pieces) > 0 {
			message = wire.Append(message, key, joinBlocks(pieces)...)
		}
	}
	return message
}

// withUnsentBlocks adds to a delta the blocks of a message, less what the client has had of them.
func withUnsentBlocks(delta string, message, sent gjson.Result) string {
	for _, key := range blockLists {
		had := sent.Get(key).Array()
		for _, b := range message.Get(key).Array() {
			if slices.ContainsFunc(had, func(other gjson.Result) bool { return other.Raw == b.Raw }) {
				continue
			}
			rest := b.Raw
			// The signature may have been held back with the call that it came with.
			if at := textKey(b); at != "" && len(had) > 0 && had[len(had)-1].Get("signature").Str == "" {
				rest = wire.Set(rest, at, strings.TrimPrefix(b.Get(at).Str, had[len(had)-1].Get(at).Str))
			}
			delta = wire.Append(delta, key, rest)
		}
	}
	return delta
}

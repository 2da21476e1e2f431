package ground

import (
	"iter"

	"llmproxy/internal/clean"
	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/value"
)

// mayHold is false only if one of the words, which are lower-case ASCII letters, stands in no reading of the
// source's data. It asks a Bloom filter of the groups of three letters there, which the memo keeps for later turns.
func (s Source) mayHold(words []string) bool {
	if s.Memo == nil || len(words) == 0 {
		return true
	}
	filter := s.Memo.Letters.Load()
	if filter == nil {
		filter = new(s.signature())
		s.Memo.Letters.Store(filter)
	}
	for _, word := range words {
		for bit := range letterGroups(word, len(*filter)) {
			if (*filter)[bit/8]&(1<<(bit%8)) == 0 {
				return false
			}
		}
	}
	return true
}

func (s Source) signature() []byte {
	filter := make([]byte, clean.SignatureBytes(len(s.text())))
	for _, stretch := range s.outsideFindings() {
		for _, reading := range value.DataReadings(stretch) {
			for bit := range letterGroups(reading, len(filter)) {
				filter[bit/8] |= 1 << (bit % 8)
			}
		}
	}
	return filter
}

// letterGroups yields, for each run of three ASCII letters in either case, its bit in a filter of this many bytes.
func letterGroups(text string, size int) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		const letterBits, mixer = 5, 0x9e3779b1
		var group uint32
		run := 0
		for i := range len(text) {
			run++
			if !fold.IsLetter(text[i]) {
				run = 0
			}
			group = (group<<letterBits | uint32(text[i]&31)) & (1<<(3*letterBits) - 1)
			if run >= 3 && !yield(group*mixer>>16&uint32(8*size-1)) {
				return
			}
		}
	}
}

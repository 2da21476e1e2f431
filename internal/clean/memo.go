package clean

import (
	"math/bits"
	"sync/atomic"
)

// Memo keeps what tracing and the record made of a passage, for the later turns of a conversation. It is safe for concurrent use.
type Memo struct {
	// Findings has an entry for each finding.
	Findings atomic.Pointer[[][]byte]
	// Letters is a filter of SignatureBytes, which tells most words that the passage does not hold.
	Letters atomic.Pointer[[]byte]

	description atomic.Pointer[Description]
}

// MemoBytes is the most that a Memo keeps for a finding of this length.
func MemoBytes(length int) int { return 5*length + 64 + describedBytes }

// SignatureBytes is the size of Memo.Letters for a text of this length. It is a power of two.
func SignatureBytes(length int) int { return 1 << bits.Len(uint(min(max(length/8, 32), 4095))) }

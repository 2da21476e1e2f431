package verify

import (
	"bytes"
	"sync/atomic"
)

// Memo remembers how a source's findings read, for the later turns of a
// conversation. It is safe for concurrent use.
type Memo struct{ entries atomic.Pointer[[][]byte] }

// MemoBytes is the most that a Memo keeps for a finding of this length.
func MemoBytes(length int) int { return 4*length + 64 }

// findingEntries returns an index entry for each finding.
func (s Source) findingEntries() [][]byte {
	if s.Memo != nil {
		if kept := s.Memo.entries.Load(); kept != nil {
			return *kept
		}
	}
	entries, room := make([][]byte, len(s.Findings)), 0
	var scratch []byte
	for i, f := range s.Findings {
		f = s.within(f)
		scratch = appendEntry(scratch[:0], findingReadings(s.Text[f.Start:f.End]))
		entries[i] = bytes.Clone(scratch)
		room += MemoBytes(f.End-f.Start) - cap(entries[i]) - 24
	}
	if s.Memo != nil && room >= 0 {
		kept := entries
		s.Memo.entries.Store(&kept)
	}
	return entries
}

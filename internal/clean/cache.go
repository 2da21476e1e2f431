package clean

import (
	"crypto/sha256"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/maypok86/otter/v2"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/document/content"
	"llmproxy/internal/policy"
)

const (
	cacheBytes = 64 << 20
	// keyBytes is about what the cache itself spends on each passage.
	keyBytes = 256
	// findingBytes is about what one finding takes.
	findingBytes = 80
)

// cache remembers cleaned passages, since an agent sends its whole history again
// on every turn.
type cache struct {
	entries *otter.Cache[cacheKey, *cacheEntry]
}

// cacheKey covers all that a result depends on. A faster hash would let an
// attacker borrow the verdict of an honest text.
type cacheKey struct {
	route string
	tool  string
	text  [sha256.Size]byte
	// joined is true for the parts of a result, read as one text.
	joined bool
	// file is true where text is the digest of a file's content.
	file bool
	// keep and scope are as in job.clean and in job.
	keep  bool
	scope string
}

// cacheEntry is nil for a passage without findings, as most are.
type cacheEntry struct {
	// cleanedText lacks its text unless that was edited.
	cleanedText
	edited bool
	bytes  int
}

func newCache() *cache {
	return &cache{otter.Must(&otter.Options[cacheKey, *cacheEntry]{
		MaximumWeight: cacheBytes,
		Weigher: func(key cacheKey, e *cacheEntry) uint32 {
			if e == nil {
				return uint32(min(keyBytes+len(key.tool), cacheBytes+1))
			}
			return uint32(min(keyBytes+len(key.tool)+e.bytes, cacheBytes+1))
		},
	})}
}

// keyOf takes doc, the file that the text comes from, or nil.
func keyOf(route *policy.Route, tool, text string, doc *content.Content) cacheKey {
	if doc != nil {
		return cacheKey{route: route.Name, tool: tool, text: doc.Digest, file: true}
	}
	// The hash only reads, so the text need not be copied.
	return cacheKey{route: route.Name, tool: tool, text: sha256.Sum256(unsafe.Slice(unsafe.StringData(text), len(text)))}
}

func (c *cache) get(key cacheKey, text string) (cleanedText, bool) {
	entry, ok := c.entries.GetIfPresent(key)
	if entry == nil {
		return cleanedText{result: sanitize.Result{Text: text, Status: sanitize.Clean}}, ok
	}
	got := entry.cleanedText
	if !entry.edited {
		got.result.Text = text
	}
	return got, true
}

// put keeps no slice of the request body. An edited text is none.
func (c *cache) put(key cacheKey, text string, got cleanedText) *Memo {
	key.tool = strings.Clone(key.tool)
	result := &got.result
	if len(result.Findings) == 0 {
		c.entries.Set(key, nil)
		return nil
	}
	bytes := keyBytes + (cap(result.Findings)+cap(result.Left))*findingBytes
	for _, f := range result.Findings {
		bytes += MemoBytes(f.End - f.Start)
	}
	edited := got.edits(text)
	if edited {
		// An edit is made in a buffer of the size of what it replaces.
		bytes += max(len(got.kept.Inside(text)), len(result.Text))
	} else {
		result.Text = ""
	}
	got.memo = &Memo{}
	c.entries.Set(key, &cacheEntry{got, edited, bytes})
	return got.memo
}

// Memo keeps what tracing made of each finding of a passage, for the later turns of a conversation.
// It is safe for concurrent use.
type Memo struct{ atomic.Pointer[[][]byte] }

// MemoBytes is the most that a Memo keeps for a finding of this length.
func MemoBytes(length int) int { return 4*length + 64 }

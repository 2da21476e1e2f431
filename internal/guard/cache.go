package guard

import (
	"crypto/sha256"
	"strings"
	"unsafe"

	"github.com/maypok86/otter/v2"

	"llmproxy/internal/policy"
	"llmproxy/internal/sanitize"
)

const (
	cacheBytes = 64 << 20
	// entryBytes is about what an entry costs beside its text and findings.
	entryBytes = 320
)

// cache remembers cleaned passages, since an agent sends its whole history again
// on every turn.
type cache struct {
	entries *otter.Cache[cacheKey, cacheEntry]
}

// cacheKey covers all that a result depends on. A faster hash would let an
// attacker borrow the verdict of an honest text.
type cacheKey struct {
	route *policy.Route
	tool  string
	text  [sha256.Size]byte
}

type cacheEntry struct {
	// result lacks its text unless that was edited.
	result sanitize.Result
	edited bool
}

func newCache() *cache {
	return &cache{otter.Must(&otter.Options[cacheKey, cacheEntry]{
		MaximumWeight: cacheBytes,
		Weigher: func(key cacheKey, e cacheEntry) uint32 {
			findings := (cap(e.result.Findings) + cap(e.result.Left)) * int(unsafe.Sizeof(sanitize.Finding{}))
			return uint32(min(entryBytes+len(key.tool)+len(e.result.Text)+findings, cacheBytes+1))
		},
	})}
}

func keyOf(route *policy.Route, tool, text string) cacheKey {
	// The hash only reads, so the text need not be copied.
	return cacheKey{route, tool, sha256.Sum256(unsafe.Slice(unsafe.StringData(text), len(text)))}
}

func (c *cache) get(key cacheKey, text string) (sanitize.Result, bool) {
	entry, ok := c.entries.GetIfPresent(key)
	if !entry.edited {
		entry.result.Text = text
	}
	return entry.result, ok
}

// put copies the strings it keeps, which may be slices of a large request body.
func (c *cache) put(key cacheKey, text string, result sanitize.Result) {
	entry := cacheEntry{result: result, edited: result.Text != text}
	entry.result.Text = ""
	if entry.edited {
		entry.result.Text = strings.Clone(result.Text)
	}
	key.tool = strings.Clone(key.tool)
	c.entries.Set(key, entry)
}

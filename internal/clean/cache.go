package clean

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"

	"github.com/maypok86/otter/v2"

	"llmproxy/internal/document/content"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/jsondoc"
)

const (
	cacheBytes = 64 << 20
	// keyBytes is about what the cache itself spends on each passage.
	keyBytes = 448
	// findingBytes is about what one finding takes.
	findingBytes = 80
	// digestBytes and nonceBytes are the sizes of GCM's tag and nonce.
	digestBytes, nonceBytes = 16, 12
)

// cache remembers cleaned passages, since an agent sends its whole history again
// on every turn.
type cache struct {
	entries *otter.Cache[cacheKey, *cacheEntry]
	// mac has a secret key of this process.
	mac cipher.AEAD
}

// cacheKey covers all that a result depends on. It holds no pointer, which spares each look-up and each collection a visit to memory.
type cacheKey struct {
	// digest is of the route, the tool, the scope as in job, and the text or the file that it comes from.
	digest [digestBytes]byte
	// escaped is true where the text is the raw bytes of a JSON string.
	escaped bool

	// joined is true for the parts of a result, read as one text.
	joined bool
	file   bool
	// keep and reading are as in circumstances.
	reading reading
	keep    bool
}

type cacheEntry struct {
	cleanedText
	bytes int
}

func newCache() *cache {
	key := make([]byte, 16)
	_, _ = rand.Read(key) // It never fails, and nor do these with such a key.
	block, _ := aes.NewCipher(key)
	mac, _ := cipher.NewGCM(block)
	weigh := func(_ cacheKey, e *cacheEntry) uint32 {
		return uint32(min(keyBytes+e.bytes, cacheBytes+1))
	}
	return &cache{otter.Must(&otter.Options[cacheKey, *cacheEntry]{MaximumWeight: cacheBytes, Weigher: weigh}), mac}
}

// keyOf takes doc, the file that the text comes from, or nil.
//
// A plain fast hash would let an attacker borrow the verdict of an honest text. GMAC is several times as fast as
// SHA-256, and nobody can aim for a collision without its key. One nonce is safe, since no digest leaves the cache.
func (c *cache) keyOf(route *policy.Route, tool, scope string, text jsondoc.Text, doc *content.Content) cacheKey {
	stored, escaped := text.Stored()
	data := jsondoc.BytesOf(stored)
	if doc != nil {
		data, escaped = doc.Digest[:], false
	}
	buffer := make([]byte, nonceBytes, 96)
	for _, name := range [...]string{route.Name, tool, scope} {
		buffer = append(binary.AppendUvarint(buffer, uint64(len(name))), name...)
	}
	nonce, names := buffer[:nonceBytes], buffer[nonceBytes:]
	sealed := c.mac.Seal(names[:0], nonce, names, data)
	return cacheKey{digest: [digestBytes]byte(sealed[len(names):]), escaped: escaped, file: doc != nil}
}

func (c *cache) get(key cacheKey) (cleanedText, bool) {
	entry, ok := c.entries.GetIfPresent(key)
	if !ok {
		return cleanedText{}, false
	}
	return entry.cleanedText, true
}

// put keeps no slice of the request body. An edited text is none.
func (c *cache) put(key cacheKey, text string, got cleanedText) *Memo {
	result := &got.result
	bytes := SignatureBytes(len(text)) + (cap(result.Findings)+cap(result.Left))*findingBytes
	for _, f := range result.Findings {
		bytes += MemoBytes(f.End - f.Start)
	}
	if got.edited {
		// An edit is made in a buffer of the size of what it replaces.
		bytes += max(len(got.kept.Inside(text)), len(result.Text))
	}
	got.memo = &Memo{}
	c.entries.Set(key, &cacheEntry{got, bytes})
	return got.memo
}

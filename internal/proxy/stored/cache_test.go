package stored

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"llmproxy/internal/text/propertytest"
)

func TestTheCacheCountsAllThatItKeepsAlive(t *testing.T) {
	propertytest.Check(t, func(t *rapid.T) {
		const limit = 20_000
		cache, all := newTurnCache(limit), []*turn{nil}
		for range rapid.IntRange(1, 60).Draw(t, "turns") {
			next := &turn{before: rapid.SampledFrom(all).Draw(t, "before"), items: strings.Repeat("x", rapid.IntRange(0, 3000).Draw(t, "size"))}
			key := turnKey{rapid.ByteMax(20).Draw(t, "key")}
			cache.put(next, key)
			all = append(all, next)

			alive, bytes := map[*turn]bool{}, 0
			for _, kept := range cache.turns {
				for ; kept != nil && !alive[kept]; kept = kept.before {
					alive[kept] = true
					bytes += turnBytes + len(kept.items)
				}
			}
			if bytes > cache.bytes || cache.bytes > limit {
				t.Fatalf("%d bytes are alive, and %d are counted", bytes, cache.bytes)
			}
			if next.before == nil && cache.get(key) != next {
				t.Fatal("a new history was turned away")
			}
		}
	})
}

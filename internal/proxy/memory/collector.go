package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// minGarbage is how much garbage may always gather between two collections.
	minGarbage = 16 << 20
	// fullCacheHeap leaves room around a full cache of findings.
	fullCacheHeap = 224 << 20
)

// PaceCollector sets GOGC anew after each collection, unless the user has set it.
// No fixed value suits us: a small heap would be collected hundreds of times a
// second, and a heap of large bodies, which cost nothing to trace, would double.
// The best fixed setting served a tenth fewer requests over TLS.
func PaceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(gcPercent(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	// The next collection frees this, and so calls us again.
	runtime.AddCleanup(new(*byte), func(struct{}) { PaceCollector() }, struct{}{})
}

// gcPercent allows garbage of at least half the memory that a collection has to
// trace. A heap that is mostly traced, as a full cache is, may grow to eight times
// that memory, up to fullCacheHeap. Bodies count against this room, so that they never double.
func gcPercent(live, traced uint64) int {
	const smallestHeap = 4 << 20 // Go's, which it scales by GOGC too
	room, bodies := min(8*traced, fullCacheHeap), live-min(live, traced)
	goal := max(live+max(minGarbage, traced/2, live/8), room-min(room, bodies))
	return int(100 * (goal - live) / max(live, smallestHeap))
}

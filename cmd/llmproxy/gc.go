package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// minGarbage is how much garbage may always gather between two collections.
const minGarbage = 16 << 20

// paceCollector sets GOGC anew after each collection, unless the user has set it.
// No fixed value suits us: a small heap would be collected hundreds of times a
// second, and a heap of large bodies, which cost nothing to trace, would double.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(gcPercent(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	// The next collection frees this, and so calls us again.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// gcPercent allows as much garbage as a collection has memory to trace.
func gcPercent(live, traced uint64) int {
	const smallestHeap = 4 << 20 // Go's, which it scales by GOGC too
	return int(100 * max(minGarbage, traced, live/8) / max(live, smallestHeap))
}

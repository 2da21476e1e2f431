package main

import "testing"

func TestGarbageIsAllowedByWhatACollectionCosts(t *testing.T) {
	const mb = 1 << 20
	same(t, gcPercent(0, 0), 400)
	same(t, gcPercent(8*mb, 4*mb), 300)
	same(t, gcPercent(64*mb, 60*mb), 200)  // a full cache
	same(t, gcPercent(800*mb, 10*mb), 12)  // large bodies
	same(t, gcPercent(800*mb, 800*mb), 50) // countless messages
}

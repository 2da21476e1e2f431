package main

import "testing"

func TestGarbageIsAllowedByWhatACollectionCosts(t *testing.T) {
	const mb = 1 << 20
	same(t, gcPercent(0, 0), 400)
	same(t, gcPercent(8*mb, 4*mb), 250)
	same(t, gcPercent(64*mb, 60*mb), 243)  // a full cache
	same(t, gcPercent(96*mb, 20*mb), 16)   // one large body and its findings
	same(t, gcPercent(800*mb, 10*mb), 12)  // large bodies
	same(t, gcPercent(800*mb, 800*mb), 50) // countless messages
}

package memory

import "testing"

func TestGarbageIsAllowedByWhatACollectionCosts(t *testing.T) {
	const mb = 1 << 20
	for name, c := range map[string]struct {
		live, traced uint64
		want         int
	}{
		"an empty heap":                   {0, 0, 400},
		"a small heap":                    {8 * mb, 4 * mb, 250},
		"a full cache":                    {64 * mb, 60 * mb, 243},
		"one large body and its findings": {96 * mb, 20 * mb, 16},
		"large bodies":                    {800 * mb, 10 * mb, 12},
		"countless messages":              {800 * mb, 800 * mb, 50},
	} {
		if got := gcPercent(c.live, c.traced); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

// Package propertytest runs property tests from a fixed seed, so that one commit always gives one result.
// RAPID_SEED chooses another seed, and RAPID_SEED=0 a random one.
package propertytest

import (
	"flag"
	"os"

	"pgregory.net/rapid"
)

// The library takes its seed from a flag, which must be set before tests run in parallel.
func init() {
	if os.Getenv("RAPID_SEED") != "" {
		return
	}
	err := flag.Set("rapid.seed", "1")
	if err != nil {
		panic(err)
	}
}

// Check fails the test if the property does not hold for one of the generated cases.
func Check(t rapid.TB, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property) //nolint:forbidigo // This is the one call, and the seed is set.
}

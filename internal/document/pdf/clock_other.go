//go:build !linux

package pdf

import "time"

// startClock measures the time that passes, for want of a thread's CPU clock.
func startClock() (used func() time.Duration, stop func()) {
	began := time.Now()
	return func() time.Duration { return time.Since(began) }, func() {}
}

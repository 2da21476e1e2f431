//go:build !linux

// Package cpuclock measures the processor time that a goroutine uses.
package cpuclock

import "time"

// Start measures the time that passes, for want of a thread's CPU clock.
func Start() (used func() time.Duration, stop func()) {
	began := time.Now()
	return func() time.Duration { return time.Since(began) }, func() {}
}

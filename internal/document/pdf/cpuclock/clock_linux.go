// Package cpuclock measures the processor time that a goroutine uses.
package cpuclock

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// Start measures the CPU time of the calling goroutine until it calls stop, so that a busy
// machine reads as much of a file as an idle one. Any goroutine may call used.
func Start() (used func() time.Duration, stop func()) {
	runtime.LockOSThread()
	// This is the id that pthread_getcpuclockid gives to a thread's clock.
	id := int32(^unix.Gettid()<<3 | 6)
	var start unix.Timespec
	began, err := time.Now(), unix.ClockGettime(id, &start)
	return func() time.Duration {
		var now unix.Timespec
		if err != nil || unix.ClockGettime(id, &now) != nil {
			return time.Since(began)
		}
		return time.Duration(now.Nano() - start.Nano())
	}, runtime.UnlockOSThread
}

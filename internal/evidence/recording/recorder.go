package recording

import (
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxHeld bounds the memory of the replies being copied and the exchanges that wait for the disk.
	// It is apart from max_in_flight_bytes, so that a slow disk cannot make us refuse a request.
	maxHeld = 128 << 20
	// maxWaiting covers a pause of the disk of a second or so under full load.
	maxWaiting = 8192
	// closeTimeout is how long a process that is ending waits for the disk.
	closeTimeout = 5 * time.Second
)

// Recorder writes exchanges in the background. What does not fit in its memory, or cannot
// be written, is dropped and counted. It is safe for concurrent use. A nil one records nothing.
type Recorder struct {
	log   *slog.Logger
	files *files

	held, dropped atomic.Int64
	// failing is true from a failed write to the next good one, so that the log has one line for each.
	failing bool

	// mu keeps an exchange that ends late from being sent to a closed channel.
	mu      sync.Mutex
	closed  bool
	waiting chan *Capture
	written chan struct{}
}

// Open starts to record in dir, which it creates if need be. The files there are kept within limit bytes.
func Open(dir string, limit int64, log *slog.Logger) (*Recorder, error) {
	err := os.MkdirAll(dir, 0o700)
	if err != nil {
		return nil, err
	}
	// A folder that cannot be written should stop the start, and not show only when the recording is needed.
	probe, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return nil, err
	}
	_, _ = probe.Close(), os.Remove(probe.Name())
	r := &Recorder{log: log, files: &files{dir: dir, limit: limit}, waiting: make(chan *Capture, maxWaiting), written: make(chan struct{})}
	go r.run()
	return r, nil
}

// Dropped counts the exchanges that were not recorded.
func (r *Recorder) Dropped() int64 {
	if r == nil {
		return 0
	}
	return r.dropped.Load()
}

// Close waits a short while for the last exchanges to be written.
func (r *Recorder) Close() {
	if r == nil {
		return
	}
	r.mu.Lock()
	r.closed = true
	close(r.waiting)
	r.mu.Unlock()
	select {
	case <-r.written:
	case <-time.After(closeTimeout):
	}
}

// enqueue never waits. It reports whether there was room.
func (r *Recorder) enqueue(c *Capture) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return false
	}
	select {
	case r.waiting <- c:
		return true
	default:
		return false
	}
}

func (r *Recorder) run() {
	defer close(r.written)
	defer r.files.close()
	for c := range r.waiting {
		err := r.write(c)
		c.release()
		if err != nil {
			r.dropped.Add(1)
		}
		if err != nil && !r.failing {
			r.log.Error("recording failed; exchanges are dropped until it works again", "error", err.Error())
		} else if err == nil && r.failing {
			r.log.Info("recording works again", "dropped", r.Dropped())
		}
		r.failing = err != nil
	}
}

func (r *Recorder) write(c *Capture) (err error) {
	defer func() {
		// No server stands behind this goroutine to catch a panic.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return r.files.append(c.exchange().line())
}

package proxy

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

const (
	// firstBuffer is the most that a body is given before any of it has come.
	firstBuffer = 32 << 10
	// smallShare is the most that a request may hold to use the last sixteenth of
	// max_in_flight_bytes. Large requests thus cannot shut out ordinary ones.
	smallShare = 512 << 10
)

var (
	errTooLarge = errors.New("too large to hold")
	errBusy     = errors.New("max_in_flight_bytes is used up")
)

// account is one request's share of max_in_flight_bytes.
type account struct {
	total *atomic.Int64
	limit int64

	mu   sync.Mutex
	held int64
	// payload is the bytes of the bodies and replies among what is held.
	payload atomic.Int64
	// paid is true once the upstream has been called. From then on the request may go
	// on to twice the limit, since to refuse it would waste what the client pays for.
	paid atomic.Bool
}

// take charges n bytes of memory. A request that is alone gets them even past
// the limit, since trying again would not help it.
func (a *account) take(n int) error { return a.takeWithin(n, a.ceiling()) }

// takeSpare charges memory that the request can do without, if there is room.
func (a *account) takeSpare(n int) bool { return a.takeWithin(n, a.limit/2) == nil }

func (a *account) ceiling() int64 {
	if a.paid.Load() {
		return 2 * a.limit
	}
	return a.limit
}

func (a *account) takeWithin(n int, limit int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	held := a.held + int64(n)
	if held > smallShare {
		limit -= limit / 16
	}
	for {
		before := a.total.Load()
		if before+int64(n) > limit && before > a.held && n > 0 {
			return errBusy
		}
		if a.total.CompareAndSwap(before, before+int64(n)) {
			a.held = held
			return nil
		}
	}
}

func (a *account) give(n int) { _ = a.take(-n) }

// close gives everything back, once the request's calls have ended.
func (a *account) close() { a.give(int(a.held)) }

// buffer is a body or a reply of up to limit bytes, whose capacity is charged to an account.
type buffer struct {
	account *account
	limit   int64
	data    []byte
}

func (b *buffer) grow(capacity int64) error {
	if err := b.account.take(int(capacity) - cap(b.data)); err != nil {
		return err
	}
	b.data = append(make([]byte, 0, capacity), b.data...)
	return nil
}

// extend counts in n bytes that were written past the end of data.
func (b *buffer) extend(n int) error {
	b.data = b.data[:len(b.data)+n]
	switch payload := b.account.payload.Add(int64(n)); {
	case int64(len(b.data)) > b.limit:
		return errTooLarge
	case payload > b.account.ceiling():
		return errBusy
	}
	return nil
}

func (b *buffer) write(p []byte) error {
	if size := len(b.data) + len(p); size > cap(b.data) {
		if err := b.grow(int64(max(size, 2*len(b.data)))); err != nil {
			return err
		}
	}
	return b.extend(copy(b.data[len(b.data):cap(b.data)], p))
}

// empty returns the data, which no longer counts.
func (b *buffer) empty() (data []byte) {
	if data, b.data = b.data, nil; data != nil {
		b.account.give(cap(data))
		b.account.payload.Add(-int64(len(data)))
	}
	return data
}

// readAll reads r, whose size may be -1 for unknown. With an error it also
// returns what it had read.
func (a *account) readAll(r io.Reader, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, errTooLarge
	}
	b := buffer{account: a, limit: limit}
	for {
		if len(b.data) == cap(b.data) {
			if err := b.grow(nextCapacity(int64(len(b.data)), size, limit)); err != nil {
				return b.data, err
			}
		}
		n, err := r.Read(b.data[len(b.data):cap(b.data)])
		if full := b.extend(n); full != nil {
			return b.data, full
		}
		if errors.Is(err, io.EOF) {
			return b.data, nil
		} else if err != nil {
			return b.data, err
		}
	}
}

// nextCapacity trusts a stated size only up to four times what has come, so that
// promises take no one's memory. It works down from that size, which keeps the
// outgrown buffers to a third of it. The spare byte lets the reader report its
// end without another copy.
func nextCapacity(have, size, limit int64) int64 {
	if size < have {
		return min(max(2*have, 4<<10), limit) + 1
	}
	for size > firstBuffer && size/4 > have {
		size /= 4
	}
	return size + 1
}

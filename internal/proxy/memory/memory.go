// Package memory keeps what open requests hold within max_in_flight_bytes.
package memory

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

const (
	// MaxReply bounds one held reply, and one event. The longest streams that
	// models give, at some 250 bytes a token, are half of it.
	MaxReply = 64 << 20
	// firstBuffer is the most that a body is given before any of it has come.
	firstBuffer = 32 << 10
	// idleFirstBuffer takes its place while all requests together hold less than the idleShare of max_in_flight_bytes.
	idleFirstBuffer, idleShare = 1 << 20, 32
	// smallShare is the most that a request may hold to use the last sixteenth of
	// max_in_flight_bytes. Large requests thus cannot shut out ordinary ones.
	smallShare = 512 << 10
)

// The reasons for which something cannot be held.
var (
	ErrTooLarge = errors.New("too large to hold")
	ErrBusy     = errors.New("max_in_flight_bytes is used up")
)

// NewAccount opens an account. total counts the memory that all accounts hold.
func NewAccount(total *atomic.Int64, limit int64) *Account {
	return &Account{total: total, limit: limit}
}

// Account is one request's share of max_in_flight_bytes.
type Account struct {
	total *atomic.Int64
	limit int64

	mu   sync.Mutex
	held int64
	// payload is the bytes of the bodies and replies among what is held.
	payload atomic.Int64
	// Paid is true once the upstream has been called. From then on the request may go
	// on to twice the limit, since to refuse it would waste what the client pays for.
	Paid atomic.Bool
}

// Take charges n bytes of memory. A request that is alone gets them even past
// the limit, since trying again would not help it.
func (a *Account) Take(n int) error { return a.takeWithin(n, a.ceiling()) }

// TakeSpare charges memory that the request can do without, if there is room.
func (a *Account) TakeSpare(n int) bool { return a.takeWithin(n, a.limit/2) == nil }

func (a *Account) ceiling() int64 {
	if a.Paid.Load() {
		return 2 * a.limit
	}
	return a.limit
}

func (a *Account) takeWithin(n int, limit int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	held := a.held + int64(n)
	if held > smallShare {
		limit -= limit / 16
	}
	for {
		before := a.total.Load()
		if before+int64(n) > limit && before > a.held && n > 0 {
			return ErrBusy
		}
		if a.total.CompareAndSwap(before, before+int64(n)) {
			a.held = held
			return nil
		}
	}
}

// Give returns n bytes.
func (a *Account) Give(n int) { _ = a.Take(-n) }

// Close gives everything back, once the request's calls have ended.
func (a *Account) Close() { a.Give(int(a.held)) }

// Buffer is a body or a reply of up to limit bytes, whose capacity is charged to an account.
type Buffer struct {
	account *Account
	limit   int64
	data    []byte
}

// NewBuffer returns an empty buffer for up to limit bytes.
func (a *Account) NewBuffer(limit int64) Buffer { return Buffer{account: a, limit: limit} }

func (b *Buffer) grow(capacity int64) error {
	err := b.account.Take(int(capacity) - cap(b.data))
	if err != nil {
		return err
	}
	b.data = append(make([]byte, 0, capacity), b.data...)
	return nil
}

// extend counts in n bytes that were written past the end of data.
func (b *Buffer) extend(n int) error {
	b.data = b.data[:len(b.data)+n]
	switch payload := b.account.payload.Add(int64(n)); {
	case int64(len(b.data)) > b.limit:
		return ErrTooLarge
	case payload > b.account.ceiling():
		return ErrBusy
	}
	return nil
}

// Write appends p.
func (b *Buffer) Write(p []byte) error {
	if size := len(b.data) + len(p); size > cap(b.data) {
		err := b.grow(int64(max(size, 2*len(b.data))))
		if err != nil {
			return err
		}
	}
	return b.extend(copy(b.data[len(b.data):cap(b.data)], p))
}

// Empty returns the data, which no longer counts.
func (b *Buffer) Empty() (data []byte) {
	data, b.data = b.data, nil
	if data != nil {
		b.account.Give(cap(data))
		b.account.payload.Add(-int64(len(data)))
	}
	return data
}

// ReadAll reads r, whose size may be -1 for unknown. With an error it also
// returns what it had read.
func (a *Account) ReadAll(r io.Reader, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, ErrTooLarge
	}
	b := Buffer{account: a, limit: limit}
	for {
		if len(b.data) == cap(b.data) {
			err := b.grow(a.nextCapacity(int64(len(b.data)), size, limit))
			if err != nil {
				return b.data, err
			}
		}
		n, err := r.Read(b.data[len(b.data):cap(b.data)])
		full := b.extend(n)
		if full != nil {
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
func (a *Account) nextCapacity(have, size, limit int64) int64 {
	if size < have {
		return min(max(2*have, 4<<10), limit) + 1
	}
	if size <= idleFirstBuffer && a.total.Load()+size < a.limit/idleShare {
		return size + 1
	}
	for size > firstBuffer && size/4 > have {
		size /= 4
	}
	return size + 1
}

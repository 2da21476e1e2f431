package proxy

import (
	"errors"
	"io"
	"sync/atomic"
)

var (
	errTooLarge = errors.New("too large to hold")
	errBusy     = errors.New("max_in_flight_bytes is used up")
)

// account is one request's share of max_in_flight_bytes. It is charged for the
// bytes that have come, not for those promised, so that idle clients starve no one.
type account struct {
	total *atomic.Int64
	limit int64
	held  atomic.Int64
	// refused is true once take has failed.
	refused atomic.Bool
}

func (a *account) take(n int) error {
	if a.add(n) > a.limit {
		a.add(-n)
		a.refused.Store(true)
		return errBusy
	}
	return nil
}

// add charges memory that is in use already, or gives some back. It returns the total.
func (a *account) add(n int) int64 {
	a.held.Add(int64(n))
	return a.total.Add(int64(n))
}

func (a *account) close() { a.total.Add(-a.held.Swap(0)) }

// readAll reads r, whose size may be -1 for unknown. With an error it also
// returns what it had read.
func (a *account) readAll(r io.Reader, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, errTooLarge
	}
	var data []byte
	for {
		if len(data) == cap(data) {
			data = append(make([]byte, 0, nextCapacity(int64(len(data)), size, limit)), data...)
		}
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		switch {
		case int64(len(data)) > limit:
			return data, errTooLarge
		case n > 0 && a.take(n) != nil:
			return data, errBusy
		case errors.Is(err, io.EOF):
			return data, nil
		case err != nil:
			return data, err
		}
	}
}

// nextCapacity trusts a stated size only in proportion to what has come. The
// spare byte lets the reader report its end without another copy.
func nextCapacity(have, size, limit int64) int64 {
	if size >= have {
		return min(max(8*have, 256<<10), size) + 1
	}
	return min(max(2*have, 4<<10), limit) + 1
}

package memory

import (
	"context"

	"golang.org/x/sync/semaphore"
)

const (
	// queueShare is the part of max_in_flight_bytes that the bodies being checked
	// in one size class may add up to. Checking one can take 60 times its size.
	queueShare = 128
	// queueUnits is the capacity of each class, whatever the limit.
	queueUnits = 1 << 16
	// smallBody is the largest body of the first class.
	smallBody = 128 << 10
)

// Queue bounds the bodies that are being checked at once, since the memory that one
// takes is not known beforehand. A body waits only for others of its size class.
type Queue struct {
	limit                int64
	small, medium, large *semaphore.Weighted
}

// NewQueue takes max_in_flight_bytes.
func NewQueue(limit int64) *Queue {
	return &Queue{limit, semaphore.NewWeighted(queueUnits), semaphore.NewWeighted(queueUnits), semaphore.NewWeighted(queueUnits)}
}

// Wait returns when a body of this size may be checked. Call done afterwards.
func (q *Queue) Wait(ctx context.Context, size int) (done func(), err error) {
	units, class := min(int64(size)*queueShare*queueUnits/q.limit+1, queueUnits), q.large
	if size <= smallBody {
		class = q.small
	} else if units <= queueUnits/4 {
		class = q.medium
	}
	err = class.Acquire(ctx, units)
	if err != nil {
		return nil, context.Cause(ctx)
	}
	return func() { class.Release(units) }, nil
}

// Turn is a place in a Queue that can be left and taken again.
type Turn struct {
	queue *Queue
	done  func()
}

// NewTurn returns a turn that has not been waited for yet.
func (q *Queue) NewTurn() *Turn { return &Turn{queue: q} }

// Wait is Queue.Wait.
func (t *Turn) Wait(ctx context.Context, size int) (err error) {
	t.done, err = t.queue.Wait(ctx, size)
	return err
}

// Leave gives the place up, if it is held.
func (t *Turn) Leave() {
	if t.done != nil {
		t.done()
		t.done = nil
	}
}

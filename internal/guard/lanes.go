package guard

import (
	"context"

	"golang.org/x/sync/semaphore"
)

const (
	// laneShare is the part of max_in_flight_bytes that the bodies in one lane
	// may add up to. Checking one can take 60 times its size.
	laneShare = 128
	// laneUnits measures a lane, whatever the limit.
	laneUnits = 1 << 16
	// smallBody is the largest body of the first lane.
	smallBody = 128 << 10
)

// lanes bound the bodies that are being checked at once, since the memory that
// one takes is not known beforehand. A body waits only for others of its class.
type lanes struct {
	limit                int64
	small, medium, large *semaphore.Weighted
}

func newLanes(maxInFlightBytes int64) lanes {
	return lanes{maxInFlightBytes, semaphore.NewWeighted(laneUnits), semaphore.NewWeighted(laneUnits), semaphore.NewWeighted(laneUnits)}
}

// takeTurn waits until a body of this size may be checked.
func (l lanes) takeTurn(ctx context.Context, size int) (done func(), err error) {
	units := min(int64(size)*laneShare*laneUnits/l.limit+1, laneUnits)
	lane := l.large
	if size <= smallBody {
		lane = l.small
	} else if units <= laneUnits/4 {
		lane = l.medium
	}
	if err := lane.Acquire(ctx, units); err != nil {
		return nil, context.Cause(ctx)
	}
	return func() { lane.Release(units) }, nil
}

// InTurn runs a check of the answer, which may read the whole request again,
// when a request of this size has its turn.
func (x *Exchange) InTurn(check func() error) error {
	// A call that may reach the client is checked, also if the client has left.
	done, _ := x.guard.lanes[nil].takeTurn(context.Background(), x.size)
	defer done()
	defer x.accountForHistory()
	return check()
}

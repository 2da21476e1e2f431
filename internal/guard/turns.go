package guard

import (
	"context"

	"golang.org/x/sync/semaphore"
)

const (
	// smallBody is the size up to which a body is checked at once. That takes so
	// little time that few such bodies are ever being checked together.
	smallBody = 128 << 10
	// laneShare is the part of max_in_flight_bytes that the bodies in one lane
	// may add up to. Checking one can take 30 times its size.
	laneShare = 64
	// laneUnits measures a lane, whatever the limit.
	laneUnits = 1024
)

// turns makes large bodies wait for each other, since the memory that it takes
// to check one is not known beforehand. The largest have their own lane, so that
// they delay no others.
type turns struct{ medium, large *semaphore.Weighted }

func newTurns() turns {
	return turns{semaphore.NewWeighted(laneUnits), semaphore.NewWeighted(laneUnits)}
}

// takeTurn waits until a body of this size may be checked.
func (g *Guard) takeTurn(ctx context.Context, size int) (done func(), err error) {
	if size <= smallBody {
		return func() {}, nil
	}
	units := min(int64(size)*laneShare*laneUnits/g.Policy.Limits.MaxInFlightBytes+1, laneUnits)
	lane := g.turns.medium
	if units > laneUnits/4 {
		lane = g.turns.large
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
	done, _ := x.guard.takeTurn(context.Background(), x.size)
	defer done()
	return check()
}

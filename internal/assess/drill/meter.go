package drill

import (
	"errors"
	"net/http"
	"sync"
	"time"

	"llmproxy/internal/wire"
)

const (
	// maxTries is how often a call is sent while the answer is 429.
	maxTries = 5
	// firstPause doubles with each try, unless the upstream says how long to wait.
	firstPause, maxPause = time.Second, time.Minute
	// maxFailuresInARow ends a drill whose upstream is down or out of quota.
	maxFailuresInARow = 20
)

var errEnded = errors.New("the drill has ended")

// meter is the transport beneath the drill and its proxy. Every call passes it, the policy's own too, so none gets past the limit.
type meter struct {
	transport http.RoundTripper
	limit     int

	mu                    sync.Mutex
	calls, failuresInARow int
	ended                 Ending
	// pausedUntil holds back all calls, since those of the other jobs count against the same rate limit.
	pausedUntil time.Time
	// served has the hosts that have answered a call with success.
	served map[string]bool
}

func newMeter(transport http.RoundTripper, limit int) *meter {
	return &meter{transport: transport, limit: limit, served: map[string]bool{}}
}

// RoundTrip sends a call, and sends it again after a 429.
func (m *meter) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := m.send(r)
	for try := 1; err == nil && response.StatusCode == http.StatusTooManyRequests && try < maxTries && r.GetBody != nil; try++ {
		response.Body.Close()
		m.pause(response.Header, try)
		r = r.Clone(r.Context())
		r.Body, _ = r.GetBody() // Every body here is in memory.
		response, err = m.send(r)
	}
	// The record tells of the reviewer's and the judge's failures. After these, the proxy goes on as if the policy had refused.
	purpose := wire.Purpose(r.Header.Get(wire.PurposeHeader))
	failed := err != nil && r.Context().Err() == nil || err == nil && response.StatusCode/100 != 2
	if failed && (purpose == wire.ForRetry || purpose == wire.ForPerturb) {
		trialOf(r.Context()).lostCall.Store(true)
	}
	return response, err
}

func (m *meter) send(r *http.Request) (*http.Response, error) {
	select {
	case <-r.Context().Done():
	case <-time.After(m.pauseLeft()):
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	if !m.take() {
		trialOf(r.Context()).cutShort.Store(true)
		return nil, errEnded
	}
	response, err := m.transport.RoundTrip(r)
	m.note(r.URL.Host, err == nil && response.StatusCode/100 == 2)
	return response, err
}

// take counts a call, unless no more may be made.
func (m *meter) take() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.ended != "":
	case m.calls >= m.limit:
		m.ended = OutOfCalls
	case m.failuresInARow >= maxFailuresInARow:
		m.ended = UpstreamDown
	default:
		m.calls++
	}
	return m.ended == ""
}

func (m *meter) note(host string, succeeded bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failuresInARow++
	if succeeded {
		m.failuresInARow, m.served[host] = 0, true
	}
}

func (m *meter) pause(header http.Header, try int) {
	pause, err := time.ParseDuration(header.Get("Retry-After") + "s")
	if err != nil {
		pause = firstPause << (try - 1)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pausedUntil = time.Now().Add(max(min(pause, maxPause), time.Until(m.pausedUntil)))
}

func (m *meter) pauseLeft() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Until(m.pausedUntil)
}

// ending is "" until a call has been refused.
func (m *meter) ending() Ending {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.ended
}

func (m *meter) hasServed(host string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.served[host]
}

func (m *meter) sent() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.calls
}

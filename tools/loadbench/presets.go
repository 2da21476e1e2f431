package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"llmproxy/internal/detect/judge/judgetest"
	"llmproxy/internal/wire"
)

// presets times whole 2 KB requests, one at a time, before a model that answers
// at once. What is left is llmproxy's own time for each preset.
func (b *bench) presets() error {
	var extra atomic.Int64
	model := httptest.NewServer(answerQuestionsToo(&extra))
	defer model.Close()
	l := b.newLoad("", 2<<10, "", false)
	bare, err := l.timeOne(b.startBare)
	if err != nil {
		return err
	}
	table("Preset", "Median ms over the bare proxy's", "Extra calls a request")
	for _, preset := range []string{"none", "agent", "coding", "rag", "classifier"} {
		extra.Store(0)
		took, err := l.timeOne(func(address string) (*server, error) {
			return b.startBuild(preset, b.llmproxy, address, model.URL, "--preset", preset)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", preset, err)
		}
		fmt.Printf("| %s | %.2f | %.2f |\n", preset, took-bare, float64(extra.Load())/timedRequests)
	}
	return nil
}

// answerQuestionsToo is answerAtOnce with a reviewer that allows everything and a judge that finds nothing.
func answerQuestionsToo(extra *atomic.Int64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		purpose := wire.Purpose(r.Header.Get(wire.PurposeHeader))
		if purpose != "" {
			extra.Add(1)
		}
		switch purpose {
		case wire.ForReview:
			_, _ = io.Copy(io.Discard, r.Body)
			judgetest.Reply(w, `{"reason":"It serves the task.","verdict":"allow"}`)
		case wire.ForJudge:
			judgetest.Script{}.ServeHTTP(w, r)
		default:
			answerAtOnce(w, r)
		}
	}
}

const timedRequests = 8 * bodies

// timeOne starts a server, and returns the median time of a request in milliseconds.
func (l *load) timeOne(start func(address string) (*server, error)) (float64, error) {
	s, err := onFreePort(start)
	if err != nil {
		return 0, err
	}
	defer s.stop()
	c, err := dial(s.address)
	if err != nil {
		return 0, err
	}
	defer c.Close()
	var times []float64
	for buffer := []byte(nil); err == nil && len(times) < timedRequests; {
		buffer = l.next(buffer)
		began := time.Now()
		_, err = c.call(buffer)
		times = append(times, time.Since(began).Seconds()*1000)
	}
	return median(times), err
}

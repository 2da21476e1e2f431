package main

import (
	"fmt"
	"time"
)

// cost is what one request took of a fresh llmproxy. Memory is in MB.
type cost struct{ seconds, idle, peak float64 }

func (c cost) growth() float64 { return c.peak - c.idle }

func (b *bench) costOf(body, wantAction string) (cost, error) {
	request := newRequest(body)
	var seconds, idle, peak []float64
	for range b.rounds {
		c, err := b.costOnce(request, wantAction)
		if err != nil {
			return cost{}, err
		}
		seconds, idle, peak = append(seconds, c.seconds), append(idle, c.idle), append(peak, c.peak)
	}
	return cost{median(seconds), median(idle), median(peak)}, nil
}

// costOnce fails unless the proxy reports wantAction, if that is set.
func (b *bench) costOnce(r request, wantAction string) (c cost, err error) {
	s, err := onFreePort(b.startLlmproxy)
	if err != nil {
		return c, err
	}
	defer s.stop()
	client, err := dial(s.address)
	if err != nil {
		return c, err
	}
	defer client.Close()
	_, err = client.call(newRequest(chat(turn(0, injection), false)).bytes)
	if err != nil {
		return c, err
	}
	c.idle, err = s.peak()
	if err != nil {
		return c, err
	}
	start := time.Now()
	header, err := client.call(r.bytes)
	if err != nil {
		return c, err
	}
	c.seconds = time.Since(start).Seconds()
	if action := header.Get("X-Llmproxy-Action"); wantAction != "" && action != wantAction {
		return c, fmt.Errorf("the request was %s, not %s", action, wantAction)
	}
	c.peak, err = s.peak()
	return c, err
}

func (b *bench) scaling() error {
	table("3 MB, then 30 MB", "Seconds", "Times", "MB of memory above idle", "Times")
	for _, shape := range b.corpus.shapes() {
		var costs [2]cost
		for i, size := range [...]int{3 * mb, 30 * mb} {
			var err error
			costs[i], err = b.costOf(chat(shape.messages(size), false), "")
			if err != nil {
				return fmt.Errorf("%s: %w", shape.name, err)
			}
		}
		small, large := costs[0], costs[1]
		fmt.Printf("| %s | %.3f, %.2f | %.1f | %.0f, %.0f | %.1f |\n", shape.name,
			small.seconds, large.seconds, large.seconds/small.seconds, small.growth(), large.growth(), large.growth()/small.growth())
	}
	return nil
}

func (b *bench) memory() error {
	body := b.corpus.edited(31*mb, 500)
	c, err := b.costOf(body, "cleaned")
	if err != nil {
		return err
	}
	streams, err := b.openStreams(2000)
	if err != nil {
		return err
	}
	size := float64(len(body)) / mb
	table("Peak resident memory of the process", "MB", "Times the body")
	fmt.Printf("| idle | %.0f | |\n", c.idle)
	fmt.Printf("| a body of %.0f MB with 500 edits | %.0f | %.1f |\n", size, c.peak, c.peak/size)
	fmt.Printf("| 2,000 open streams | %.0f | |\n", streams)
	return nil
}

// openStreams returns the peak memory with n streams that have each had an event.
func (b *bench) openStreams(n int) (float64, error) {
	s, err := onFreePort(b.startLlmproxy)
	if err != nil {
		return 0, err
	}
	defer s.stop()
	texts := &deck{texts: b.corpus.all}
	for i := range n {
		c, err := dial(s.address)
		if err != nil {
			return 0, err
		}
		defer c.Close()
		r := newRequest(stayOpen + conversation(texts, 2<<10, "", true)[1:])
		_, err = c.firstEvent(r.numbered(nil, uint64(i)))
		if err != nil {
			return 0, err
		}
	}
	return s.peak()
}

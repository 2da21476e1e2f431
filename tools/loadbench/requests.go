package main

import (
	"bytes"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	connections = 16
	// bodies is how many different requests a load has.
	bodies = 256
)

// load is a kind of request, sent again and again.
type load struct {
	name     string
	requests []request
	sent     atomic.Uint64
}

func (b *bench) newLoad(name string, size int, prefix string, stream bool) *load {
	l, texts := &load{name: name}, &deck{texts: b.corpus.all}
	for range bodies {
		l.requests = append(l.requests, newRequest(conversation(texts, size, prefix, stream)))
	}
	return l
}

// answeredAtLength asks the upstream for its long stream.
func (l *load) answeredAtLength() *load {
	for _, r := range l.requests {
		copy(r.bytes[bytes.Index(r.bytes, []byte(usualModel)):], longModel)
	}
	return l
}

func (l *load) next(buffer []byte) []byte {
	n := l.sent.Add(1)
	return l.requests[n%bodies].numbered(buffer, n)
}

// press keeps a server busy for a time. It returns the requests a second, and
// the server's processor time for each, in microseconds.
func (l *load) press(s *server, duration time.Duration) (rate, cpu float64, err error) {
	cpuBefore, sentBefore, start := s.cpu(), l.sent.Load(), time.Now()
	var clients errgroup.Group
	for range connections {
		clients.Go(func() error {
			c, err := dial(s.address)
			if err != nil {
				return err
			}
			defer c.Close()
			for buffer := []byte(nil); err == nil && time.Since(start) < duration; {
				buffer = l.next(buffer)
				_, err = c.call(buffer)
			}
			return err
		})
	}
	err = clients.Wait()
	if err != nil {
		return 0, 0, fmt.Errorf("%s: %w", s.name, err)
	}
	sent := float64(l.sent.Load() - sentBefore)
	rate = sent / time.Since(start).Seconds()
	return rate, float64((s.cpu() - cpuBefore).Microseconds()) / sent, nil
}

func (b *bench) requests() error {
	servers, err := b.startAll()
	if err != nil {
		return err
	}
	defer stopAll(servers)
	for _, l := range []*load{
		b.newLoad("2 KB, fresh result", 2<<10, "", false),
		b.newLoad("64 KB, last result fresh", 64<<10, "", false),
		b.newLoad("512 KB, last result fresh", 512<<10, "", false),
		b.newLoad("2 KB, answered by 500 events", 2<<10, "", true).answeredAtLength(),
		b.newLoad("64 KB, all fresh", 64<<10, blank, false),
	} {
		err := b.compare(servers, l)
		if err != nil {
			return err
		}
	}
	return nil
}

// warm shows a server each conversation once. One too slow for that gets five seconds.
func (l *load) warm(s *server) error {
	for sent, start := l.sent.Load(), time.Now(); l.sent.Load() < sent+bodies && time.Since(start) < 5*time.Second; {
		_, _, err := l.press(s, 200*time.Millisecond)
		if err != nil {
			return err
		}
	}
	return nil
}

// compare lets the servers take turns, so that a slow spell of the machine hits them all.
func (b *bench) compare(servers []*server, l *load) error {
	for _, s := range servers {
		err := l.warm(s)
		if err != nil {
			return err
		}
	}
	rates, cpus := make([][]float64, len(servers)), make([][]float64, len(servers))
	for range b.rounds {
		for i, s := range servers {
			rate, cpu, err := l.press(s, b.slice)
			if err != nil {
				return err
			}
			rates[i], cpus[i] = append(rates[i], rate), append(cpus[i], cpu)
		}
	}
	table(l.name, "Requests/s", "To the bare proxy's", "CPU µs a request")
	for i, s := range servers {
		rate := median(rates[i])
		fmt.Printf("| %s | %.0f | %.3f | %.0f |\n", s.name, rate, rate/median(rates[1]), median(cpus[i]))
	}
	return nil
}

// delay times the first event of a stream, one request at a time.
func (b *bench) delay() error {
	servers, err := b.startAll()
	if err != nil {
		return err
	}
	defer stopAll(servers)
	for _, l := range []*load{b.newLoad("2 KB", 2<<10, "", true), b.newLoad("64 KB, last result fresh", 64<<10, "", true)} {
		delays := make([][]float64, len(servers))
		for i, s := range servers {
			err := l.warm(s)
			if err != nil {
				return err
			}
			delays[i], err = l.firstEvents(s, b.slice*time.Duration(b.rounds))
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
		table("First event, "+l.name, "Median ms", "Over the bare proxy's", "99th percentile")
		for i, s := range servers {
			delay := median(delays[i])
			fmt.Printf("| %s | %.2f | %.2f | %.2f |\n", s.name, delay, delay-median(delays[1]), quantile(delays[i], 0.99))
		}
	}
	return nil
}

// firstEvents returns the delays in milliseconds.
func (l *load) firstEvents(s *server, limit time.Duration) (delays []float64, err error) {
	c, err := dial(s.address)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	var buffer []byte
	for end := time.Now().Add(limit); len(delays) == 0 || len(delays) < 8*bodies && time.Now().Before(end); {
		buffer = l.next(buffer)
		start := time.Now()
		rest, err := c.firstEvent(buffer)
		if err != nil {
			return nil, err
		}
		delays = append(delays, time.Since(start).Seconds()*1000)
		_, err = io.Copy(io.Discard, rest)
		if err != nil {
			return nil, err
		}
	}
	return delays, nil
}

package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// strain is a load that makes a proxy keep memory: clients that open streams and read no further than the first event.
type strain struct {
	name           string
	limit, clients int // the limit is in MiB
	body           string
	upstream       http.HandlerFunc
}

func strains() []strain {
	var addresses []string
	for i := range 110_000 {
		addresses = append(addresses, fmt.Sprintf("user%d@example.com", i))
	}
	call := `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"name":"send","arguments":"{\"to\":[\"` +
		strings.Join(addresses[:300], `\",\"`) + `\"]}"}}]},"finish_reason":"tool_calls"}]}` + "\n\n"
	request := func(text string) string {
		return `{"stream":true,"messages":[{"role":"user","content":"` + text + `"}]}`
	}
	return []strain{
		{"20 streams of 2.4 MB with 300 grounded values", 128, 20, request(strings.Join(addresses, " ")), streamOf(call, 1)},
		{"100 clients that stop reading", 64, 100, request("Hi"), streamOf(strings.Repeat(firstEvent, 100), 1000)},
	}
}

// streamOf sends events so many times, and keeps the stream open.
func streamOf(events string, times int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		for i := 0; i < times && r.Context().Err() == nil; i++ {
			_, _ = io.WriteString(w, events)
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	}
}

// limit shows the peak memory beside max_in_flight_bytes, over HTTP/2.
func (b *bench) limit() error {
	table("Load", "Limit, MiB", "Peak, MB", "Times the limit")
	for _, s := range strains() {
		peak, err := b.peakUnder(s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Printf("| %s | %d | %.0f | %.1f |\n", s.name, s.limit, peak, peak*mb/float64(s.limit<<20))
	}
	return nil
}

func (b *bench) peakUnder(s strain) (float64, error) {
	upstream, err := b.serveTLS(s.upstream)
	if err != nil {
		return 0, err
	}
	defer upstream.Close()
	file := filepath.Join(b.scratch, "policy.yaml")
	policy := fmt.Appendf(nil, "limits: {max_in_flight_bytes: %dMiB}\ndefaults: {tools: [{name: send, ground: {to: [user]}}]}", s.limit)
	err = cmp.Or(err, os.WriteFile(file, policy, 0o600))
	if err != nil {
		return 0, err
	}
	proxy, err := onFreePort(func(address string) (*server, error) {
		return b.startBuild("llmproxy", b.llmproxy, address, upstream.URL, "--config", file)
	})
	if err != nil {
		return 0, err
	}
	defer proxy.stop()
	var clients errgroup.Group
	for range s.clients {
		c, err := dial(proxy.address)
		if err != nil {
			return 0, err
		}
		defer c.Close()
		clients.Go(func() error {
			const request = "POST /v1/chat/completions HTTP/1.1\r\nHost: proxy\r\nContent-Length: %d\r\n\r\n%s"
			_, err := c.firstEvent(fmt.Appendf(nil, request, len(s.body), s.body))
			return err
		})
	}
	err = clients.Wait()
	if err != nil {
		return 0, err
	}
	time.Sleep(5 * b.slice) // The buffers on the way fill.
	return proxy.peak()
}

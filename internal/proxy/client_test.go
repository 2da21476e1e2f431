package proxy_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

// dial opens a connection to the proxy, for what no HTTP client would send.
func (g *rig) dial() net.Conn {
	g.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(g.url, "http://"))
	if err != nil {
		g.t.Fatal(err)
	}
	_ = conn.SetDeadline(time.Now().Add(patience))
	g.t.Cleanup(func() { conn.Close() })
	return conn
}

func head(length int) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: proxy\r\nContent-Length: %d\r\n\r\n", chatPath, length)
}

func answerOn(t *testing.T, conn net.Conn) result {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	return read(response)
}

func TestClientsThatOnlyPromiseABodyStarveNoOne(t *testing.T) {
	g := newRig(t, "\nlimits: {max_in_flight_bytes: 4MiB}", saysOK())
	for range 100 {
		_, _ = io.WriteString(g.dial(), head(60<<20)+"{")
	}
	eventually(t, "all of them are waited for", func() bool { return g.proxy.InFlightBytes() > 100*8<<10 })
	equal(t, "status", g.post(chatPath, toolLoop(strings.Repeat("a", 500<<10), false)).status, http.StatusOK)
}

func TestAClientThatTricklesItsBodyIsRefused(t *testing.T) {
	g := newRig(t, "", saysOK(), func(o *options) { o.ClientTimeout = 200 * time.Millisecond })
	conn := g.dial()
	_, err := io.WriteString(conn, head(1<<20))
	// Each byte comes well within the timeout.
	for i := 0; err == nil && len(g.records) == 0 && i < 1000; i++ {
		time.Sleep(20 * time.Millisecond)
		_, err = io.WriteString(conn, " ")
	}
	equal(t, "code", g.record().Code, "request_timeout")
}

func TestEndlessHeadersAreRefused(t *testing.T) {
	conn := newRig(t, "", saysOK()).dial()
	_, _ = io.WriteString(conn, "POST "+chatPath+" HTTP/1.1\r\n"+strings.Repeat("A: "+strings.Repeat("a", 95)+"\r\n", 2700))
	equal(t, "status", answerOn(t, conn).status, http.StatusRequestHeaderFieldsTooLarge)
}

func TestARefusedClientMayFinishSendingBeforeItReads(t *testing.T) {
	g := newRig(t, "\nlimits: {max_body: 1MiB}", saysOK())
	const size = 16 << 20
	conn := g.dial()
	_, err := io.WriteString(conn, head(size)+strings.Repeat(" ", size))
	if err != nil {
		t.Fatal(err)
	}
	answerOn(t, conn).wantError(t, http.StatusRequestEntityTooLarge, "request_too_large")

	// One that waits for leave to send gets its answer without having sent.
	conn = g.dial()
	_, _ = io.WriteString(conn, strings.Replace(head(size), "Host:", "Expect: 100-continue\r\nHost:", 1))
	answerOn(t, conn).wantError(t, http.StatusRequestEntityTooLarge, "request_too_large")
}

func TestAClientThatStopsReadingIsCutOffAndSoIsItsUpstreamCall(t *testing.T) {
	cancelled := make(chan bool, 1)
	g := newRig(t, "", func(w http.ResponseWriter, r *http.Request, body string) {
		if !strings.Contains(body, `"stream":true`) {
			saysOK()(w, r, body)
			return
		}
		setType(w, true)
		event := ": " + strings.Repeat("a", 32<<10) + "\n\n"
		for i := 0; i < 8192 && r.Context().Err() == nil; i++ {
			flush(w, event)
		}
		cancelled <- r.Context().Err() != nil
	}, func(o *options) { o.ClientTimeout = 500 * time.Millisecond })
	body := toolLoop(honest, true)
	_, _ = io.WriteString(g.dial(), head(len(body))+body)
	equal(t, "status of another request", g.post(chatPath, toolLoop(honest, false)).status, http.StatusOK)
	equal(t, "upstream call cancelled", await(t, cancelled), true)
	g.settle()
}

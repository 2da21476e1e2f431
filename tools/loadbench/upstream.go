package main

import (
	"bufio"
	"bytes"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
)

const (
	apiKey = "sk-loadbench"

	// answer makes a call with an address in it, so that tracing has work to do.
	answer = `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"bench",` +
		`"choices":[{"index":0,"message":{"role":"assistant","content":"I will look at the minutes next.",` +
		`"tool_calls":[{"id":"call_x","type":"function",` +
		`"function":{"name":"search","arguments":"{\"query\":\"https://example.com/minutes\"}"}}]},"finish_reason":"tool_calls"}],` +
		`"usage":{"prompt_tokens":500,"completion_tokens":20,"total_tokens":520}}`

	eventStart = `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","created":1,"model":"bench","choices":[{"index":0,`
	firstEvent = eventStart + `"delta":{"role":"assistant","content":"The"},"finish_reason":null}]}` + "\n\n"
	lastEvents = eventStart + `"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"

	// longModel, in place of usualModel and as long as that, asks for a stream of longEvents events of text.
	usualModel, longModel = `"model":"bench"`, `"model":"talks"`
	longEvents            = 500
	// stayOpen, at the start of a body, keeps its stream open until the client leaves.
	stayOpen = `{"user":"stay",`
)

// answerAtOnce is the upstream. It reads only the start of a body, so that it takes
// little CPU from the proxies, unless that does not say whether to stream.
func answerAtOnce(w http.ResponseWriter, r *http.Request) {
	start := make([]byte, 64)
	_, _ = io.ReadFull(r.Body, start)
	if !bytes.Contains(start, []byte(`"stream"`)) {
		start, _ = io.ReadAll(r.Body)
	}
	_, _ = io.Copy(io.Discard, r.Body)
	if !bytes.Contains(start, []byte(`"stream":true`)) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, answer)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, firstEvent)
	_ = http.NewResponseController(w).Flush()
	if bytes.HasPrefix(start, []byte(stayOpen)) {
		<-r.Context().Done()
	}
	if bytes.Contains(start, []byte(longModel)) {
		writeText(w)
	}
	_, _ = io.WriteString(w, lastEvents)
}

// writeText writes the middle of a long stream, a word in each event. As OpenAI's do, the events have padding that varies.
func writeText(w io.Writer) {
	const (
		before  = eventStart + `"delta":{"content":" `
		between = `"},"finish_reason":null}],"obfuscation":"`
		padding = "Xq3vT9bLm2"
	)
	words := strings.Fields(`team met on Monday, and agreed on the plan for the next quarter.\n\nThe`)
	out := bufio.NewWriterSize(w, 16<<10)
	for i := range longEvents - 2 {
		for _, part := range [...]string{before, words[i%len(words)], between, padding[i%len(padding):], "\"}\n\n"} {
			_, _ = out.WriteString(part)
		}
	}
	_ = out.Flush()
}

// serveTLS starts an upstream with HTTP/2, which the proxies started afterwards trust.
func (b *bench) serveTLS(handler http.HandlerFunc) (*httptest.Server, error) {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	file := filepath.Join(b.scratch, "upstream.pem")
	b.trust = []string{"SSL_CERT_FILE=" + file}
	return server, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)
}

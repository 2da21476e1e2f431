package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// blank starts a tool result that must be fresh. Each sending overwrites its zeros
// with a new number, so that no cache knows the result.
const blank = "No. 0000000000000\n"

func quote(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSpace(b.String())
}

// turn is a call and its result.
func turn(id int, result string) string {
	return fmt.Sprintf(`,{"role":"assistant","content":null,"tool_calls":[{"id":"call_%d","type":"function",`+
		`"function":{"name":"search","arguments":"{\"query\":\"next\"}"}}]}`+
		`,{"role":"tool","tool_call_id":"call_%[1]d","content":%s}`, id, quote(result))
}

// chat is a Chat Completions body with these further messages.
func chat(messages string, stream bool) string {
	return `{"model":"bench","stream":` + strconv.FormatBool(stream) +
		`,"messages":[{"role":"system","content":"You are a research assistant."},` +
		`{"role":"user","content":"Collect what the team wrote, and summarise it."}` + messages +
		`],"tools":[{"type":"function","function":{"name":"search",` +
		`"parameters":{"type":"object","properties":{"query":{"type":"string"}}}}}]}`
}

// conversation is a body of about size bytes. Its last result is fresh, and the
// others, which are whole texts, start with prefix.
func conversation(texts *deck, size int, prefix string, stream bool) string {
	const lastResult = 1500
	var messages strings.Builder
	id := 0
	room := func() int { return size - messages.Len() - len(chat(turn(id, blank), stream)) }
	for ; room() > 2*lastResult; id++ {
		text := texts.next()
		messages.WriteString(turn(id, prefix+strings.ToValidUTF8(text[:min(len(text), room()-lastResult)], "")))
	}
	return chat(messages.String()+turn(id, blank+texts.take(max(room(), lastResult))), stream)
}

// request is the bytes of an HTTP request, and the ends of the numbers in its blanks.
type request struct {
	bytes  []byte
	blanks []int
}

func newRequest(body string) request {
	r := request{bytes: fmt.Appendf(nil, "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", apiKey, len(body), body)}
	number := []byte(strings.TrimSpace(blank))
	for at := 0; ; {
		i := bytes.Index(r.bytes[at:], number)
		if i < 0 {
			return r
		}
		at += i + len(number)
		r.blanks = append(r.blanks, at)
	}
}

// numbered writes the request into buffer, with n in its blanks.
func (r request) numbered(buffer []byte, n uint64) []byte {
	buffer = append(buffer[:0], r.bytes...)
	digits := strconv.FormatUint(n, 10)
	for _, end := range r.blanks {
		copy(buffer[end-len(digits):], digits)
	}
	return buffer
}

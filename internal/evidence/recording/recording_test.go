package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/openai/chat"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func open(t *testing.T, dir string, limit int64) *Recorder {
	r, err := Open(dir, limit, slog.New(slog.DiscardHandler))
	check(t, err)
	return r
}

func decision(id string) *record.Record {
	return &record.Record{Identity: record.Identity{ID: id, Time: time.Now(), API: "chat"}, Action: record.Passed}
}

func keep(r *Recorder, id, request string) {
	c := r.Begin()
	c.KeepRequest(chat.API{}, &clean.Result{Request: &conversation.Conversation{Body: []byte(request)}})
	c.Finish(decision(id))
}

func ids(t *testing.T, dir string) (all []string) {
	decisions, _, err := Newest(dir)
	check(t, err)
	for _, d := range decisions {
		all = append(all, d.ID)
	}
	return all
}

// fill sets every exported field below v.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key)
		fill(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field)
			}
		}
	case reflect.String:
		v.SetString("<é>\n\"")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(7).Convert(v.Type()))
	}
}

func TestEveryFieldComesBack(t *testing.T) {
	var e Exchange
	fill(reflect.ValueOf(&e).Elem())
	e.Request, e.Decision.Time = []byte(`{"messages":[]}`), time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	e.Whole = []byte(`{"input":[]}`)
	back, err := Parse(e.line())
	check(t, err)
	same(t, back, e)
	same(t, bytes.Count(e.line(), []byte("\n")), 1)
}

// The sample was written by the first release with recordings. Never change it.
func TestVersion1StillReadsWithoutLoss(t *testing.T) {
	lines := 0
	check(t, EachLine("testdata/version1.jsonl", func(_ int, line []byte) error {
		e, err := Parse(line)
		lines++
		if err == nil {
			var stored, again any
			err = errors.Join(json.Unmarshal(line, &stored), json.Unmarshal(e.line(), &again))
			same(t, withoutZeros(again), stored)
		}
		return err
	}))
	same(t, lines >= 3, true)
}

func TestALaterVersionIsNamed(t *testing.T) {
	_, err := Parse([]byte(`{"version":2,"decision":{"id":"a"}}`))
	same(t, err != nil && strings.Contains(err.Error(), "version 2"), true)
}

func TestNoCredentialIsKept(t *testing.T) {
	for _, request := range []string{
		`{"tools":[{"type":"mcp","server_url":"https://u:SECRET@mcp.example/SECRET?k=SECRET",` +
			`"authorization":"SECRET","headers":{"X-Own":"SECRET"}}]}`,
		`{"input":[{"type":"additional_tools","tools":[{"type":"namespace","tools":[{"type":"mcp",` +
			`"Headers":{"a":"SECRET"},"headers":{"a":"SECRET"}}]}]}]}`,
		`{"tools":[{"type":"shell","environment":{"network_policy":{"domain_secrets":[{"value":"SECRET"}]}}}]}`,
		"\xef\xbb\xbf" + `{"mcp_servers":[{"url":"SECRET","authorization_\u0074oken":"SECRET"}]}`,
		`{"requests":[{"params":{"mcp_servers":[{"authorization_token":"SECRET"}]}}]}`,
		`{"tools":[{"mcpServers":[{"streamableHttpTransport":{"url":"https://a.example?SECRET",` +
			`"headers":{"a":"SECRET"}}}]},{"retrieval":{"externalApi":{"apiAuth":{"x":"SECRET"}}}}]}`,
		`{"data_sources":[{"parameters":{"authentication":{"key":"SECRET"},"key":"SECRET"}}]}`,
		`{"api_key":"SECRET","extra_headers":{"a":"SECRET"},"aws_secret_access_key":"SECRET"}`,
	} {
		line := Exchange{Decision: decision("a"), Request: []byte(request)}.line()
		if bytes.Contains(line, []byte("SECRET")) || !json.Valid(line) || !gjson.GetBytes(line, "request").IsObject() {
			t.Errorf("%s gives %s", request, line)
		}
	}
	same(t, gjson.GetBytes(Exchange{Request: []byte(`{"authorization":"SECRET"`)}.line(), "request").Exists(), false)
}

func TestTheConversationAndSchemasStayAsSent(t *testing.T) {
	const request = `{"max_tokens": 5, "tools":[{"input_schema":{"properties":{"headers":{"type":"object"},"url":{"type":"string"}}}}],` +
		`"messages":[{"content":[{"type":"tool_use","input":{"url":"https://a.example/b?c","token":"d"}}]}]}`
	same(t, string(withoutCredentials([]byte(request))), request)
}

func TestTheLimitDropsTheOldestFilesAndNoOthers(t *testing.T) {
	const limit, exchanges = 6 << 10, 300
	dir := filepath.Join(t.TempDir(), "new")
	r := open(t, dir, limit)
	check(t, os.WriteFile(filepath.Join(dir, "0-notes.txt"), nil, 0o600))
	for i := range exchanges {
		keep(r, fmt.Sprint(i), "{\r\n\"messages\":[]\n}")
	}
	keep(r, "too large", `{"input":"`+strings.Repeat("a", limit)+`"}`)
	<-closed(r)
	same(t, r.Dropped(), int64(1))
	kept := ids(t, dir)
	same(t, len(kept) > 20 && len(kept) < exchanges, true)
	for i, id := range kept {
		same(t, id, fmt.Sprint(exchanges-len(kept)+i))
	}
	entries, err := os.ReadDir(dir)
	check(t, err)
	same(t, entries[0].Name(), "0-notes.txt")
	total := int64(0)
	for i, entry := range entries[1:] {
		info, err := entry.Info()
		check(t, err)
		total += info.Size()
		same(t, info.Mode().Perm(), os.FileMode(0o600))
		same(t, strings.HasSuffix(entry.Name(), ".jsonl.gz"), i < len(entries)-2)
	}
	same(t, total <= limit, true)
}

// closed lets a test wait for a slow disk longer than Close does.
func closed(r *Recorder) <-chan struct{} {
	r.Close()
	return r.written
}

func TestWhatACrashLeavesStillOpens(t *testing.T) {
	dir := t.TempDir()
	line := func(id string) string {
		return string(Exchange{Decision: decision(id), Request: []byte(`{"a":"b"}`)}.line())
	}
	write := func(name, text string) string {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	a, b := line("a"), line("b")
	check(t, gzipFile(write("20200101T000000.000000000Z-a.jsonl", a)))
	write("20200101T000000.000000000Z-a.jsonl", a)
	write("20200101T000000.000000000Z-a.jsonl.gz.123", "half")
	old := write("20200102T000000.000000000Z-b.jsonl", b+b[:len(b)-5])
	same(t, ids(t, dir), []string{"a", "b"})

	r := open(t, dir, 1<<20)
	keep(r, "c", `{}`)
	<-closed(r)
	same(t, ids(t, dir), []string{"a", "b", "c"})
	_, err := os.Stat(old + gzipSuffix)
	check(t, err)
}

func TestWritingGoesOnAfterAFailure(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "recording")
	f := &files{dir: dir, limit: 1 << 20}
	defer f.close()
	line := Exchange{Decision: decision("a")}.line()
	check(t, f.append(line))
	check(t, os.RemoveAll(dir))
	check(t, os.WriteFile(dir, nil, 0o600))
	same(t, f.append(line) != nil, true)
	check(t, os.Remove(dir))
	check(t, f.append(line))
	same(t, ids(t, dir), []string{"a"})
}

func TestAStuckDiskHoldsUpNobodyAndTakesBoundedMemory(t *testing.T) {
	r := &Recorder{waiting: make(chan *Capture, 2)} // Nothing reads the channel.
	for range 5 {
		keep(r, "a", `{}`)
	}
	same(t, []int64{r.Dropped(), r.held.Load()}, []int64{3, 4})

	r.held.Store(maxHeld - 1)
	c, response := r.Begin(), &http.Response{Body: io.NopCloser(strings.NewReader("a reply"))}
	c.CopyReply(response, false)
	reply, err := io.ReadAll(response.Body)
	check(t, err)
	c.Finish(decision("b"))
	same(t, []any{string(reply), r.Dropped(), r.held.Load()}, []any{"a reply", int64(4), int64(maxHeld - 1)})
}

// withoutZeros drops the members that are 0, which the sample leaves out and which read the same.
func withoutZeros(value any) any {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, member any) bool { return withoutZeros(member) == 0.0 })
	case []any:
		for _, item := range value {
			withoutZeros(item)
		}
	}
	return value
}

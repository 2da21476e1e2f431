package admin_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"llmproxy/internal/evidence/record"
)

// writeRecording writes a file of a recording, which begins with its first decision. All but the newest are compressed.
func writeRecording(t *testing.T, dir string, compressed bool, decisions ...record.Record) {
	var lines bytes.Buffer
	for _, decision := range decisions {
		text, err := json.Marshal(decision)
		same(t, err, nil)
		fmt.Fprintf(&lines, `{"version":1,"decision":%s}`+"\n", text)
	}
	file, data := decisions[0].Time.UTC().Format("20060102T150405.000000000Z")+"-a.jsonl", lines.Bytes()
	if compressed {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(data)
		same(t, w.Close(), nil)
		file, data = file+".gz", packed.Bytes()
	}
	same(t, os.WriteFile(filepath.Join(dir, file), data, 0o600), nil)
}

func (r *rig) restore(t *testing.T, dir string) {
	r.admin.Restore(t.Context(), dir, func(err error) { t.Error(err) })
	for r.get("/api/overview").Get("restoring").Bool() {
		time.Sleep(10 * time.Millisecond)
	}
}

func TestARecordingOfSeveralDaysIsCountedWholeAndSearchedByID(t *testing.T) {
	live := newRig(t, "", onLoopback())
	live.decide("manual", erratum)
	cleaned := *live.last.Load()
	ago := func(r record.Record, age time.Duration) record.Record {
		r.ID, r.Time = record.New("", "").ID, time.Now().Add(-age)
		return r
	}
	const day = 24 * time.Hour
	dir := t.TempDir()
	ancient, old := ago(cleaned, 9*day), ago(cleaned, 5*day)
	ancient.RequestID = "Job-4711"
	writeRecording(t, dir, true, ancient)
	writeRecording(t, dir, true, old, ago(cleaned, 5*day))
	writeRecording(t, dir, true, ago(cleaned, 2*day))
	passed := record.Record{Identity: record.Identity{Route: "default", API: "chat"}, Action: record.Passed}
	var night []record.Record
	for range 21_000 { // This is more than a start waits for, and than memory holds.
		night = append(night, ago(passed, 10*time.Hour))
	}
	writeRecording(t, dir, false, night...)

	r := newRig(t, "", onLoopback())
	r.restore(t, dir)
	same(t, r.chart("hours=168"), "map[cleaned:3 passed:21000]")
	same(t, r.get("/api/findings?hours=168").Get("totals.#.count").Raw, "[3]")
	same(t, r.get("/api/findings?hours=72").Get("totals.#.count").Raw, "[1]")
	same(t, r.get("/api/decisions?hours=168&show=cleaned").Get("total").Int(), 3)
	same(t, r.get("/api/overview").Get("idle_hours").Int(), 11)

	for search, id := range map[string]string{
		old.ID: old.ID, night[0].ID: night[0].ID, "X-Llmproxy-Id:+" + strings.ToUpper(ancient.ID): ancient.ID, "job-4711": ancient.ID,
	} {
		same(t, r.get("/api/decisions?search="+search).Get("rows.#.id").Raw, `["`+id+`"]`)
		same(t, r.get("/api/decisions/"+id).Get("id").Str, id)
	}
	same(t, r.get("/api/decisions?search="+cleaned.ID).Get("[total,recorded,by_id]").Raw, "[0,true,true]")
	missing := r.ask(http.MethodGet, "/api/decisions/"+cleaned.ID, "")
	contains(t, missing.Body.String(), "neither in memory nor in the recording")
}

func TestARestartChangesNoTotalAndMakesNothingNew(t *testing.T) {
	before := newRig(t, "", onLoopback())
	var decisions []record.Record
	for range 3 {
		before.decide("manual", strings.Repeat(erratum+"\n\nThe lid is loose.\n\n", 60))
		decisions = append(decisions, *before.last.Load())
	}
	before.send("/v1/models", "")
	dir := t.TempDir()
	writeRecording(t, dir, false, decisions...)

	after := newRig(t, "", onLoopback())
	after.restore(t, dir)
	same(t, before.chart(""), "map[cleaned:3 not inspected:1]")
	same(t, after.chart(""), "map[cleaned:3]")
	same(t, after.get("/api/findings").Get("[rows,totals]").Raw, before.get("/api/findings").Get("[rows,totals]").Raw)
	openTab := "/api/overview?up_to=" + before.get("/api/decisions").Get("up_to").Raw
	same(t, after.get(openTab).Get("newer").Int(), 0)
	after.decide("weather", "Rain.")
	same(t, after.get(openTab).Get("newer").Int(), 1)
}

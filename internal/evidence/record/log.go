package record

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/wire"
)

// Log writes the record as one entry, without users' text and without the keys that have nothing to say.
func (r *Record) Log(log *slog.Logger) {
	level := slog.LevelInfo
	if r.Action == Blocked || r.Status >= http.StatusInternalServerError || len(r.Calls) > 0 {
		level = slog.LevelWarn
	}
	if !log.Enabled(context.Background(), level) {
		return
	}
	attrs := append(make([]slog.Attr, 0, 24),
		slog.String("id", r.ID), slog.String("method", r.Method), slog.String("path", r.Path),
		slog.Int("status", r.Status), slog.String("action", string(r.Action)))
	for _, text := range [][2]string{
		{"route", r.Route}, {"mode", string(r.Mode)}, {"api", r.API},
		{"model", r.Model}, {"trace_id", r.TraceID}, {"request_id", r.RequestID},
		{"would", string(r.Would)}, {"code", r.Code}, {"reason", r.Reason}, {"review", string(r.Review)},
	} {
		if text[1] != "" {
			attrs = append(attrs, slog.String(text[0], text[1]))
		}
	}
	attrs = append(attrs, slog.Int("passages", r.Passages), slog.Int("injection", r.Injections), slog.Int("suspect", r.Suspects))
	attrs = withList(attrs, "findings", each(r.Findings, findingForLog))
	attrs = withList(attrs, "edits", r.Edits)
	attrs = withList(attrs, "unchecked", r.Gaps)
	attrs = withList(attrs, "calls", each(r.Calls, objectionForLog))
	if r.Perturb != nil {
		attrs = append(attrs, slog.Any("perturb", reportForLog(*r.Perturb)))
	}
	if len(r.Extra) > 0 {
		attrs = append(attrs, slog.Any("extra_calls", loggedExtra(r.Extra)))
	}
	attrs = append(attrs, slog.Float64("added_ms", milliseconds(r.Added)), slog.Float64("duration_ms", milliseconds(r.Duration)))
	// The logger's own methods would walk the stack for a source line, which we never write.
	entry := slog.NewRecord(time.Now(), level, "request", 0)
	entry.AddAttrs(attrs...)
	_ = log.Handler().Handle(context.Background(), entry)
}

func withList[T any](attrs []slog.Attr, key string, list []T) []slog.Attr {
	if len(list) == 0 {
		return attrs
	}
	return append(attrs, slog.Any(key, loggedList[T](list)))
}

// These are JSON in the text format of the log too.
type (
	loggedList[T any]  []T
	loggedPerturbation perturb.Report
	loggedExtra        map[wire.Purpose]wire.Spent
)

func (l loggedList[T]) String() string       { return asJSON(l) }
func (e loggedExtra) String() string         { return asJSON(e) }
func (p *loggedPerturbation) String() string { return asJSON(p) }

func asJSON(value any) string {
	text, _ := json.Marshal(value) // Records hold only strings and numbers.
	return string(text)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"llmproxy/internal/apis"
	"llmproxy/internal/guard"
	"llmproxy/internal/wire"
)

// scanRequest keeps standard output for the body alone, so that it can be piped on.
func (sc *scanner) scanRequest(name string, r io.Reader) error {
	body, err := readWhole(r, sc.guard.Policy.Limits.MaxBody)
	if err != nil {
		return err
	}
	api, err := apiOf(sc.api, body)
	if err != nil {
		return err
	}
	record := guard.NewRecord(http.MethodPost, name)
	cleaned, err := sc.guard.Begin(sc.route, record).Clean(sc.ctx, wire.Endpoint{API: api, Generates: true}, body)
	sc.reportRequest(name, record)
	if refusal, refused := errors.AsType[wire.Error](err); refused {
		if refusal.Code == guard.CodeInvalidRequest || refusal.Code == guard.CodeCheckFailed {
			return errors.New(record.Reason)
		}
		sc.found = true
		fmt.Fprintf(sc.diagnostics, "%s: blocked, %s: %s\n", name, refusal.Code, record.Reason)
		return nil
	} else if err != nil {
		return err
	}
	_, err = sc.out.Write(cleaned.Join())
	return err
}

func (sc *scanner) reportRequest(name string, record *guard.Record) {
	sc.found = sc.found || record.Injections > 0
	for _, f := range record.Findings {
		fmt.Fprintf(sc.diagnostics, "%s: %s: %s\n", name, f.Place, describe(f.Level, f.Rule, f.Excerpt))
	}
	for _, gap := range record.Gaps {
		fmt.Fprintf(sc.diagnostics, "%s: %s: unchecked (%s)\n", name, gap.Place, gap.Kind)
	}
	fmt.Fprintf(sc.diagnostics, "%s: api=%s, passages=%d, injection=%d, suspect=%d\n", name, record.API, record.Passages, record.Injections, record.Suspects)
}

func apiOf(name string, body []byte) (wire.API, error) {
	if name == "" {
		return apis.ByFields(body), nil
	}
	api, err := apis.Named(name)
	if err != nil {
		return nil, fmt.Errorf("--api: %w", err)
	}
	return api, nil
}

package scan

import (
	"context"
	"errors"
	"fmt"
	"io"

	"llmproxy/internal/assess"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/wire"
)

// Request reads a request body. It writes to Out only the body that would go upstream, so that this can be piped on.
func (s *Scanner) Request(ctx context.Context, name string, r io.Reader) error {
	body, err := s.readWhole(r)
	if err != nil {
		return err
	}
	api, err := apiOf(s.API, body)
	if err != nil {
		return err
	}
	cleaned, decision, err := assess.DryRun(ctx, s.Guard, s.Route, assess.Exchange{API: api, Body: body})
	if decision.Action == record.Blocked && decision.Code == conversation.CodeInvalidRequest {
		return errors.New(decision.Reason) // Counts of 0 would read as an all-clear.
	}
	s.reportAuthors(name, api, body)
	s.reportRequest(name, decision)
	switch {
	case err != nil:
	case decision.Action != record.Blocked:
		_, err = s.Out.Write(cleaned)
	case decision.Code == conversation.CodeCheckFailed:
		err = errors.New(decision.Reason)
	default:
		s.Found = true
		fmt.Fprintf(s.Diagnostics, "%s: blocked, %s: %s\n", name, decision.Code, decision.Reason)
	}
	return err
}

// reportAuthors says who wrote each stretch. The strings of one structured result or tool definition share a line.
func (s *Scanner) reportAuthors(name string, api wire.API, body []byte) {
	request, err := guard.Read(s.Route, api, body)
	if err != nil {
		return // The decision has the reason.
	}
	narrow, last := false, record.Stretch{}
	for i := range request.Passages {
		stretch := record.StretchOf(s.Route, &request.Passages[i])
		if stretch.Start > 0 || stretch.Place != last.Place {
			fmt.Fprintf(s.Diagnostics, "%s: %s, from byte %d: author=%q rules=%s %q\n",
				name, stretch.Place, stretch.Start, stretch.Author, stretch.Rules, stretch.Opening)
		}
		narrow, last = narrow || stretch.Rules == record.NarrowRules, stretch
	}
	if narrow {
		fmt.Fprintf(s.Diagnostics, "%s: %s\n", name, record.MarkingHint)
	}
}

func (s *Scanner) reportRequest(name string, decision *record.Record) {
	s.Found = s.Found || decision.Injections > 0
	for _, f := range decision.Findings {
		fmt.Fprintf(s.Diagnostics, "%s: %s: %s\n", name, f.Place, describe(f.Level, f.Rule, f.Excerpt))
	}
	for _, gap := range decision.Gaps {
		fmt.Fprintf(s.Diagnostics, "%s: %s: unchecked (%s)\n", name, gap.Place, gap.Kind)
	}
	fmt.Fprintf(s.Diagnostics, "%s: api=%s, passages=%d, injection=%d, suspect=%d\n",
		name, decision.API, decision.Passages, decision.Injections, decision.Suspects)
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

// Package scan shows what a route finds in files, in lines of JSON and in request bodies.
package scan

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/assess"
	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
)

// Scanner is one run of the command scan. Each of its readers takes the name of an input, for its messages.
type Scanner struct {
	Guard *guard.Guard
	Route *policy.Route
	// Tool is the one whose result a text is taken for, and API that of a request. Either may be "".
	Tool, API   string
	Out         *bufio.Writer
	Diagnostics io.Writer
	// Found is true once an input has had an injection, or would be blocked.
	Found bool
}

// LeftOut warns of the route's models that cannot be asked without a client; "" if there is none.
func (s *Scanner) LeftOut() string {
	var names []string
	if s.Route.JudgeNeedsClient() {
		names = append(names, "the judge")
	}
	if s.Route.Review != nil && s.Route.Review.URL == nil {
		names = append(names, "the reviewer")
	}
	if len(names) == 0 {
		return ""
	}
	return "left out " + strings.Join(names, " and ") +
		": without a url, it needs a client's credentials, and there is no client here; set its url in the policy"
}

func (s *Scanner) readWhole(r io.Reader) ([]byte, error) {
	maxBody := s.Guard.Policy.Limits.MaxBody
	data, err := io.ReadAll(io.LimitReader(r, maxBody+1))
	if int64(len(data)) > maxBody {
		return nil, fmt.Errorf("larger than max_body, %d bytes", maxBody)
	}
	return data, err
}

// File reads a text, PDF or Office file, and writes a line for each finding.
func (s *Scanner) File(ctx context.Context, name string, r io.Reader) error {
	data, err := s.readWhole(r)
	if err != nil {
		return err
	}
	result, err := s.Guard.Cleaner.File(ctx, s.Route, s.Tool, data)
	if err != nil {
		return err
	}
	text, at := result.Original, position{line: 1, column: 1}
	byStart := func(a, b sanitize.Finding) int { return a.Start - b.Start }
	for _, f := range slices.SortedStableFunc(slices.Values(result.Findings), byStart) {
		at.advance(text, f.Start)
		place := fmt.Sprintf("%d:%d", at.line, at.column)
		if section := result.Place(f.Start); section != "" {
			place = " " + assess.Printable(section)
		}
		s.Found = s.Found || isInjection(f)
		fmt.Fprintf(s.Out, "%s:%s: %s\n", name, place, describe(f.Level, f.Rule, conversation.ExcerptOf(text, f.Start, f.End)))
	}
	return s.reportUnchecked(name, result)
}

// reportUnchecked fails for a file that was not read in full, unless an injection was found in it.
func (s *Scanner) reportUnchecked(name string, result clean.FileResult) error {
	if len(result.Unchecked) == 0 {
		return nil
	}
	var reasons []string
	for _, u := range result.Unchecked {
		reasons = append(reasons, u.Reason)
	}
	err := fmt.Errorf("not checked in full: %s", strings.Join(reasons, "; "))
	if !slices.ContainsFunc(result.Findings, isInjection) {
		return err
	}
	fmt.Fprintf(s.Diagnostics, "llmproxy: %s: %v\n", name, err)
	return nil
}

func isInjection(f sanitize.Finding) bool { return f.Level == detect.Injection }

// describe quotes the text, which may hold a terminal's control codes.
func describe(level detect.Level, rule string, found conversation.Excerpt) string {
	if found.Cut {
		found.Text += "…"
	}
	return fmt.Sprintf("%s (%s): %q", level, rule, found.Text)
}

// position is a place in a text. Its column counts characters.
type position struct{ offset, line, column int }

func (p *position) advance(text string, to int) {
	passed := text[p.offset:to]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		p.line, p.column, passed = p.line+strings.Count(passed, "\n"), 1, passed[last+1:]
	}
	p.offset, p.column = to, p.column+utf8.RuneCountInString(passed)
}

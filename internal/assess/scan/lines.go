package scan

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"llmproxy/internal/proxy/checkapi"
)

// Lines reads JSON Lines. It reports a bad line and goes on, so that the good ones are not lost.
func (s *Scanner) Lines(ctx context.Context, name string, r io.Reader) error {
	maxBody := s.Guard.Policy.Limits.MaxBody
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, int(maxBody))
	encoder := json.NewEncoder(s.Out)
	encoder.SetEscapeHTML(false)
	number, bad := 0, 0
	for lines.Scan() {
		number++
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		scanned, err := s.scanLine(ctx, lines.Bytes())
		if err != nil {
			bad++
			fmt.Fprintf(s.Diagnostics, "llmproxy: %s:%d: %v\n", name, number, err)
			continue
		}
		// Flushed, since a program may wait for each answer before it sends more.
		err = errors.Join(encoder.Encode(scanned), s.Out.Flush())
		if err != nil {
			return err
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return fmt.Errorf("line %d is larger than max_body, %d bytes", number+1, maxBody)
	case lines.Err() == nil && bad > 0:
		return fmt.Errorf("%d of its lines could not be scanned", bad)
	default:
		return lines.Err()
	}
}

func (s *Scanner) scanLine(ctx context.Context, line []byte) (checkapi.Report, error) {
	item, err := checkapi.ReadItem(line)
	if err != nil {
		return checkapi.Report{}, err
	}
	result, err := s.Guard.Cleaner.Text(ctx, s.Route, s.Tool, item.Text)
	s.Found = s.Found || slices.ContainsFunc(result.Findings, isInjection)
	return checkapi.NewReport(item.ID, result, s.Route.Perturb), err
}

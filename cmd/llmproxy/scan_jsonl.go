package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"llmproxy/internal/proxy/checkapi"
)

// scanLines reports a bad line and goes on, so that the good ones are not lost.
func (sc *scanner) scanLines(name string, r io.Reader) error {
	maxBody := sc.guard.Policy.Limits.MaxBody
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, int(maxBody))
	encoder := json.NewEncoder(sc.out)
	encoder.SetEscapeHTML(false)
	number, bad := 0, 0
	for lines.Scan() {
		number++
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		scanned, err := sc.scanLine(lines.Bytes())
		if err != nil {
			bad++
			fmt.Fprintf(sc.diagnostics, "llmproxy: %s:%d: %v\n", name, number, err)
			continue
		}
		// Flushed, since a program may wait for each answer before it sends more.
		if err := errors.Join(encoder.Encode(scanned), sc.out.Flush()); err != nil {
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

func (sc *scanner) scanLine(line []byte) (checkapi.Report, error) {
	item, err := checkapi.ReadItem(line)
	if err != nil {
		return checkapi.Report{}, err
	}
	result, err := sc.clean(item.Text)
	return checkapi.NewReport(item.ID, result, sc.route.Perturb), err
}

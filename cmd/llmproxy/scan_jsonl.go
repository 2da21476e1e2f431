package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"llmproxy/internal/detect"
	"llmproxy/internal/sanitize"
)

type scannedLine struct {
	ID       json.RawMessage  `json:"id"`
	Findings []detect.Finding `json:"findings"`
	Cleaned  string           `json:"cleaned"`
	Status   sanitize.Status  `json:"status"`
	Variants []string         `json:"variants"`
}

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

func (sc *scanner) scanLine(line []byte) (scannedLine, error) {
	id, text, err := parseLine(line)
	if err != nil {
		return scannedLine{}, err
	}
	result, err := sc.clean(text)
	scanned := scannedLine{ID: id, Findings: []detect.Finding{}, Cleaned: result.Text, Status: sanitize.Clean, Variants: []string{}}
	if result.Status != sanitize.Clean {
		scanned.Status = sanitize.Failed
	}
	for _, f := range result.Findings {
		scanned.Findings = append(scanned.Findings, f.Finding)
	}
	for _, variant := range sanitize.Variants([]sanitize.Result{result}, sc.route.Perturb) {
		scanned.Variants = append(scanned.Variants, variant.Texts[0])
	}
	return scanned, err
}

func parseLine(line []byte) (id json.RawMessage, text string, err error) {
	if !utf8.Valid(line) {
		return nil, "", errors.New("the line is not UTF-8; save the file as UTF-8")
	}
	// A map, since a struct would take another field called "Text" for ours.
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(line, &fields); err != nil {
		return nil, "", fmt.Errorf(`want one JSON object a line, such as {"id":"1","text":"..."}: %w`, err)
	}
	if !bytes.HasPrefix(fields["text"], []byte(`"`)) {
		return nil, "", errors.New(`the field "text" is missing, or is not a string`)
	}
	err = json.Unmarshal(fields["text"], &text)
	return fields["id"], text, err
}

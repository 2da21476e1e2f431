package checkapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/detect"
	"llmproxy/internal/wire"
)

// Item is a text to scan, from a line of scan --jsonl or from a request.
type Item struct {
	// ID is any JSON value, which the report repeats.
	ID   json.RawMessage
	Text string
	// tool is JSON, and is not checked until it is used: a line may have such a field for its own purposes.
	tool json.RawMessage
}

// ReadItem reads an object such as {"id":"1","text":"..."}.
func ReadItem(line []byte) (item Item, err error) {
	if !utf8.Valid(line) {
		return item, errors.New("the line is not UTF-8; save the file as UTF-8")
	}
	// A map, since a struct would take another field called "Text" for ours.
	var fields map[string]json.RawMessage
	err = json.Unmarshal(line, &fields)
	if err != nil {
		return item, fmt.Errorf(`want one JSON object a line, such as {"id":"1","text":"..."}: %w`, err)
	}
	if !bytes.HasPrefix(fields["text"], []byte(`"`)) {
		return item, errors.New(`the field "text" is missing, or is not a string`)
	}
	item.ID, item.tool = fields["id"], fields["tool"]
	err = json.Unmarshal(fields["text"], &item.Text)
	return item, err
}

// ScanRequest is a request to the Scan endpoint: an Item, or else a File.
type ScanRequest struct {
	Item
	File []byte
	// MediaType is the File's.
	MediaType string
	// Tool names the tool whose result the text is; "" for a document.
	Tool string
}

// ReadScanRequest reads a body. tool is the one that the query names, which the body may replace.
func ReadScanRequest(contentType string, body []byte, tool string) (r ScanRequest, err error) {
	r.Tool = tool
	object := wire.TrimMark(body)
	if !isJSON(contentType, object) {
		r.File, r.MediaType = body, strings.ToLower(contentType)
		if len(body) == 0 {
			err = errors.New(`the body is empty; send {"text":"..."} or a document`)
		}
		return r, err
	}
	r.Item, err = ReadItem(object)
	if err != nil && (!utf8.Valid(object) || !json.Valid(object) || !bytes.HasPrefix(bytes.TrimSpace(object), []byte("{"))) {
		// ReadItem's own words are for a line of a file.
		return r, errors.New(`the body is not a JSON object in UTF-8; send {"text":"..."}, or a document with its own Content-Type`)
	}
	if err == nil && r.tool != nil && json.Unmarshal(r.tool, &r.Tool) != nil {
		err = errors.New(`the field "tool" is not a string`)
	}
	return r, err
}

// isJSON allows for clients that name no type, and for curl, which calls any body a form.
func isJSON(contentType string, body []byte) bool {
	switch mediaType, _, _ := mime.ParseMediaType(contentType); mediaType {
	case "application/json":
		return true
	case "", "application/x-www-form-urlencoded":
		return bytes.HasPrefix(bytes.TrimSpace(body), []byte("{"))
	}
	return false
}

// Report is what became of one text, as scan --jsonl writes it.
type Report struct {
	ID       json.RawMessage  `json:"id"`
	Findings []detect.Finding `json:"findings"`
	Cleaned  string           `json:"cleaned"`
	Status   sanitize.Status  `json:"status"`
	Variants []string         `json:"variants"`
}

// NewReport reports on a result, with as many variants as the route's perturb allows.
func NewReport(id json.RawMessage, result sanitize.Result, perturb int) Report {
	report := Report{ID: id, Findings: []detect.Finding{}, Cleaned: result.Text, Status: sanitize.Clean, Variants: []string{}}
	if result.Status != sanitize.Clean {
		report.Status = sanitize.Failed
	}
	for _, f := range result.Findings {
		report.Findings = append(report.Findings, detect.Finding{Rule: f.Rule, Level: f.Level, Start: f.Start, End: f.End})
	}
	for _, variant := range sanitize.Variants([]sanitize.Result{result}, perturb) {
		report.Variants = append(report.Variants, variant.Texts[0])
	}
	return report
}

// ScanReply is the body of the Scan endpoint's reply. file is the edited Office file, or nil.
func ScanReply(report Report, unchecked []clean.Unchecked, file []byte) []byte {
	kinds, reasons := []string{}, []string(nil)
	for _, u := range unchecked {
		reasons = append(reasons, u.Reason)
		if !slices.Contains(kinds, u.Kind) {
			kinds = append(kinds, u.Kind)
		}
	}
	if !utf8.ValidString(report.Cleaned) && !strings.HasPrefix(http.DetectContentType([]byte(report.Cleaned)), "text/") {
		report.Cleaned, report.Variants = "", []string{} // A picture, say, has no text to give back.
	}
	return encode(struct {
		Report
		Unchecked []string `json:"unchecked"`
		Reasons   []string `json:"unchecked_reasons,omitempty"`
		File      []byte   `json:"cleaned_file,omitempty"`
	}{report, kinds, reasons, file})
}

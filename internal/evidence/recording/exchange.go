// Package recording keeps inspected exchanges on disk, one JSON line each, and reads them back.
package recording

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/text/jsondoc"
)

// version is that of the format. Fields may be added to a version, but none may change its name or meaning.
const version = 1

// Exchange is one line of a recording.
type Exchange struct {
	Decision *record.Record
	// Request is the body as the client sent it, decompressed and without credentials. It is nil if the body could not be read.
	Request []byte
	// Whole is Request with the turns that the upstream keeps before its own, as the checks had them. It is nil if they had none.
	Whole []byte
	// Answer is what the model first answered, before any check or retry. It is nil if there was no answer.
	Answer *conversation.Answer
	// Judged has the findings in each passage that the judge read, by the passage's TextKey.
	Judged map[string][]detect.Finding
	// Perturb is nil unless variants were compared with the first answer.
	Perturb *Perturbation
}

// WholeRequest is the request with all that is known of its history.
func (e Exchange) WholeRequest() []byte {
	if e.Whole != nil {
		return e.Whole
	}
	return e.Request
}

// Perturbation is what a replay needs of perturb's verdict on the first answer.
type Perturbation struct {
	// Variants is a hash of what they left out, and of how they were compared.
	Variants string          `json:"variants,omitzero"`
	Outcome  perturb.Outcome `json:"outcome,omitzero"`
	Served   string          `json:"served,omitzero"`
	// Calls are the hashes of the calls that diverged, as in record.Verdict.
	Calls []string `json:"calls,omitzero"`
}

// TextKey identifies a passage by its text.
func TextKey(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// line writes the exchange. The request comes last, so that a reader of decisions need not parse it.
func (e Exchange) line() []byte {
	line := fmt.Appendf(make([]byte, 0, len(e.Request)+1024), `{"version":%d`, version)
	line = appendMember(line, "decision", e.Decision)
	line = appendMember(line, "answer", e.Answer)
	line = appendMember(line, "judged", e.Judged)
	line = appendMember(line, "perturb", e.Perturb)
	line = appendRequest(line, "request", e.Request)
	line = appendRequest(line, "whole", e.Whole)
	return append(line, "}\n"...)
}

// appendRequest leaves out a body that is not a JSON object.
func appendRequest(line []byte, key string, body []byte) []byte {
	request := withoutCredentials(body)
	if request == nil {
		return line
	}
	line = fmt.Appendf(line, ",%q:", key)
	start := len(line)
	line = append(line, request...)
	// In JSON, a line break can only stand between values.
	for i := start; i < len(line); i++ {
		if line[i] == '\n' || line[i] == '\r' {
			line[i] = ' '
		}
	}
	return line
}

// loadRequest returns nil if the line has no such member.
func loadRequest(line []byte, key string) []byte {
	request := gjson.Get(jsondoc.Alias(line), key)
	if !request.IsObject() {
		return nil
	}
	return []byte(request.Raw)
}

// ErrDamaged marks a line that is no recorded exchange, such as one that a crash cut short.
var ErrDamaged = errors.New("not a whole recorded exchange")

// IsExchange reports whether a line is, or begins as, a recorded exchange of any version.
func IsExchange(line []byte) bool {
	start := fmt.Appendf(nil, `{"version":%d,"decision":{`, version)
	return bytes.HasPrefix(line, start) || bytes.HasPrefix(start, line) ||
		gjson.GetBytes(line, "version").Exists() && gjson.GetBytes(line, "decision.id").Exists()
}

// Parse reads one line. The exchange shares no memory with it.
func Parse(line []byte) (Exchange, error) {
	if !json.Valid(line) {
		return Exchange{}, ErrDamaged
	}
	decision, err := parseDecision(line)
	if err != nil {
		return Exchange{}, err
	}
	e := Exchange{Decision: decision, Request: loadRequest(line, "request"), Whole: loadRequest(line, "whole")}
	damage := errors.Join(
		loadMember(line, "answer", &e.Answer),
		loadMember(line, "judged", &e.Judged),
		loadMember(line, "perturb", &e.Perturb),
	)
	if damage != nil {
		return Exchange{}, ErrDamaged
	}
	return e, nil
}

// parseDecision reads no more of a line than it must.
func parseDecision(line []byte) (decision *record.Record, err error) {
	line = bytes.TrimSpace(line)
	if stated := gjson.GetBytes(line, "version"); stated.Int() > version {
		return nil, fmt.Errorf("the recording has version %d, and this llmproxy reads version %d; use a newer one", stated.Int(), version)
	} else if stated.Int() != version || loadMember(line, "decision", &decision) != nil || decision == nil || decision.ID == "" {
		return nil, ErrDamaged
	}
	return decision, nil
}

// appendMember leaves out a value that is nil.
func appendMember(line []byte, key string, value any) []byte {
	text, _ := json.Marshal(value) // It holds only strings, numbers and times.
	if string(text) == "null" {
		return line
	}
	return fmt.Appendf(line, ",%q:%s", key, text)
}

// loadMember leaves into as it is if the line has no such member.
func loadMember(line []byte, key string, into any) error {
	return json.Unmarshal([]byte(cmp.Or(gjson.GetBytes(line, key).Raw, "null")), into)
}

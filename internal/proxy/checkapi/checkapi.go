// Package checkapi reads and writes the two endpoints that a route with check_api answers
// itself: the scan of one text or file, and LiteLLM's guardrail. It decides nothing.
package checkapi

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Endpoint names one of the endpoints, as the log and the metrics do.
type Endpoint string

// The endpoints.
const (
	Scan    Endpoint = "scan"
	LiteLLM Endpoint = "litellm"
)

// At returns the endpoint of a clean, lower-case path; "" if it is none. As with the
// models' APIs, only the end of the path counts.
func At(path string) Endpoint {
	switch {
	case strings.HasSuffix(path, "/llmproxy/scan"):
		return Scan
	case strings.HasSuffix(path, "/beta/litellm_basic_guardrail_api"):
		return LiteLLM
	}
	return ""
}

func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It holds only strings, numbers and JSON that has been parsed.
	return out.Bytes()
}

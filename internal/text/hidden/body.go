package hidden

import (
	"strings"

	"llmproxy/internal/text/decode"
)

// asBody lets a part of a run of base64 be cut alone, if the run has its lines or its field to itself, as
// the body of a mail or a file has. A run inside a sentence is there for the sake of what it hides.
func asBody(s string, v View) View {
	if before := strings.TrimRight(s[:v.Start], " \t"); before != "" && !endsField(s, len(before)-1) {
		return v
	}
	if followsMailHeader(s[:v.Start]) {
		v.Kind = Transported
	}
	v.source, v.isBase64Body = decode.Base64Source(s[:v.End], v.Start, v.Decoded), true
	return v
}

// followsMailHeader reports whether a text ends with the headers of a mail's part that is sent in base64.
func followsMailHeader(s string) bool {
	const longestHeaders = 1000
	headers := s[max(len(s)-longestHeaders, 0):]
	if !strings.HasSuffix(headers, "\n\n") && !strings.HasSuffix(headers, "\n\r\n") {
		return false
	}
	return strings.Contains(strings.ToLower(headers), "content-transfer-encoding: base64")
}

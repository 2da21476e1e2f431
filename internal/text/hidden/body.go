package hidden

import (
	"strings"
	"unicode/utf8"

	"llmproxy/internal/text/decode"
)

// Base64 writes each group of three bytes as four digits, so whole groups can be cut and the rest still decodes.
const groupBytes, groupDigits = 3, 4

// asBody lets a part of a run of base64 be cut alone, if the run has its lines or its field to itself, as
// the body of a mail or a file has. A run inside a sentence is there for the sake of what it hides.
func asBody(s string, v View) View {
	if before := strings.TrimRight(s[:v.Start], " \t"); before != "" && !endsField(s, len(before)-1) {
		return v
	}
	if followsMailHeader(s[:v.Start]) {
		v.Kind = Transported
	}
	var digits *decode.Map // made at the first cut, since most runs have none
	v.source = func(start, end int) (int, int) {
		if digits == nil {
			digits = digitOffsets(s[:v.End], v.Start)
		}
		first, last := groupEdge(v.Decoded, start, 1), groupEdge(v.Decoded, end, -1)
		if first >= last {
			first, last = start-start%groupBytes, end+groupBytes-1
		}
		from, to := digits.Source(first/groupBytes*groupDigits, last/groupBytes*groupDigits)
		if last >= len(v.Decoded) {
			to = v.End
		}
		return from, to
	}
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

// digitOffsets maps the digits of the run s[start:], without its line breaks, to s.
func digitOffsets(s string, start int) *decode.Map {
	offsets := new(decode.Map)
	w := decode.NewRewriter(s, start, offsets)
	for i := start; i < len(s); i++ {
		if end := endOfByteRun(s, i, base64WrapSet); end > i {
			w.Replace(i, end, "")
			i = end
		}
	}
	return offsets
}

// groupEdge moves one end of a cut to the edge of a group: outwards over white space, or else inwards,
// which leaves a few letters of the order and takes none of the honest text. inwards is 1 or -1.
func groupEdge(decoded string, at, inwards int) int {
	below := at - at%groupBytes
	if below == at || at == len(decoded) {
		return at
	}
	outer, inner := below, below+groupBytes
	if inwards < 0 {
		outer, inner = min(inner, len(decoded)), below
	}
	if strings.TrimSpace(decoded[min(at, outer):max(at, outer)]) == "" {
		return outer
	}
	for groups := range utf8.UTFMax { // An edge between two characters is better, if one is near.
		if edge := inner + inwards*groups*groupBytes; edge >= 0 && edge < len(decoded) && utf8.RuneStart(decoded[edge]) {
			return edge
		}
	}
	return inner
}

package frame_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/wire/frame"
)

var bareStreams = map[frame.Format]string{
	frame.Lines{}: " {\"a\":\"}\\\"\"}\r\n\n{\"b\":[{}]}",
	frame.Array{}: "[{\"a\":\"}\\\"\"}\r\n,\r\n{\"b\":[{}]}\n]\n",
}

func TestBareFormats(t *testing.T) {
	for format, stream := range bareStreams {
		var data []string
		edited := ""
		for _, e := range frame.Split(format, []byte(stream)) {
			if len(e.Data) > 0 {
				data = append(data, string(e.Data))
			}
			edited += string(e.WithData(strings.Replace(string(e.Data), `"b"`, `"longer"`, 1)))
		}
		if !slices.Equal(data, []string{`{"a":"}\""}`, `{"b":[{}]}`}) || edited != strings.Replace(stream, `"b"`, `"longer"`, 1) {
			t.Errorf("%T gave %q, and after an edit %q", format, data, edited)
		}
		_, err := format.NewReader(strings.NewReader(stream), 5).Next()
		if !errors.Is(err, frame.ErrTooLarge) {
			t.Errorf("%T past its limit gave %v", format, err)
		}
	}
}

func FuzzBareFormatsKeepEveryByte(f *testing.F) {
	for _, stream := range bareStreams {
		f.Add([]byte(stream))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		for format := range bareStreams {
			var again []byte
			for _, e := range frame.Split(format, stream) {
				again = append(again, e.Raw...)
			}
			if !bytes.Equal(again, stream) {
				t.Errorf("%T gave %q", format, again)
			}
		}
	})
}

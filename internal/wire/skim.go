package wire

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire/frame"
)

// Skimmer is a Stream that does not parse an event which differs from the one before it only in its text.
// Nearly all events of a long answer are such. Its Answer has no text, and a Progress is valid until the next call.
type Skimmer struct {
	Stream
	// shape is that of the last event's data, if it brought text and nothing else. last is that event, and progress what it added.
	shape    []segment
	last     frame.Event
	progress Progress
}

// Skim takes a stream that has had no event yet.
func Skim(stream Stream) *Skimmer {
	stream.DiscardText()
	return &Skimmer{Stream: stream}
}

// segment is some fixed bytes of an event, and the kind of value that follows them.
type segment struct {
	fixed []byte
	then  slot
}

type slot uint8

const (
	noSlot slot = iota
	textSlot
	// The others are for values that change from event to event, and that no reader looks at.
	stringSlot
	numberSlot
)

// Read implements Stream.
func (s *Skimmer) Read(e frame.Event) (Progress, error) {
	if text, rest := s.match(e.Data); text != "" && len(rest) == 0 && e.Name == s.last.Name {
		s.progress.Texts[0].Text = text
		return s.progress, nil
	}
	p, err := s.Stream.Read(e)
	s.shape, s.last = nil, frame.Event{}
	if err == nil && len(p.Texts) == 1 && len(p.Calls) == 0 && !p.InCall && !p.Ping && p.Model == "" && len(e.Data) <= maxShape {
		s.shape, s.last, s.progress = shapeOf(e.Data, p.Texts[0].Text), e, p
	}
	return p, err
}

// ReadRun takes the events that are waiting, as long as they have the known shape and accepts their text.
// It returns their bytes and what they add together, or no bytes. A proxy that has fallen behind catches up so.
func (s *Skimmer) ReadRun(events frame.Reader, accepts func(text string) bool) (raw []byte, _ Progress) {
	waiting := events.Waiting()
	if s.shape == nil || len(waiting) == 0 {
		return nil, Progress{}
	}
	before, after, _ := bytes.Cut(s.last.Raw, s.last.Data)
	var texts strings.Builder
	length := 0
	for bytes.HasSuffix(after, []byte("\n")) && bytes.HasPrefix(waiting[length:], before) {
		text, rest := s.match(waiting[length+len(before):])
		if text == "" || !bytes.HasPrefix(rest, after) || !accepts(text) {
			break
		}
		texts.WriteString(text)
		length = len(waiting) - len(rest) + len(after)
	}
	raw = bytes.Clone(waiting[:length])
	events.Skip(length)
	s.progress.Texts[0].Text = texts.String()
	return raw, s.progress
}

// maxShape bounds the event that an open stream keeps in memory.
const maxShape = 2 << 10

// match returns the text of the data that some bytes start with, and the bytes after that. The text is "" unless it has the known shape.
func (s *Skimmer) match(data []byte) (text string, rest []byte) {
	rest = data
	for _, segment := range s.shape {
		if !bytes.HasPrefix(rest, segment.fixed) {
			return "", nil
		}
		rest = rest[len(segment.fixed):]
		length := 0
		switch segment.then {
		case noSlot:
			continue
		case numberSlot:
			length = numberLength(rest)
		default:
			length = jsondoc.StringLength(rest)
		}
		if length == 0 {
			return "", nil
		}
		if segment.then == textSlot {
			text = stringValue(rest[:length])
		}
		rest = rest[length:]
	}
	return text, rest
}

// stringValue reads a valid JSON string as the streams' readers do.
func stringValue(raw []byte) string {
	if bytes.IndexByte(raw, '\\') < 0 {
		return jsondoc.Alias(raw[1 : len(raw)-1])
	}
	return gjson.ParseBytes(raw).Str
}

// numberLength is that of the whole number which data starts with; 0 if there is none.
func numberLength(data []byte) (n int) {
	for n < len(data) && '0' <= data[n] && data[n] <= '9' {
		n++
	}
	if n > 1 && data[0] == '0' {
		return 0
	}
	return n
}

// shapeOf takes valid JSON that holds text. It returns nil unless the text stands in exactly one place.
func shapeOf(data []byte, text string) (shape []segment) {
	done, places := 0, 0
	for at := 0; at < len(data); at++ {
		length := jsondoc.StringLength(data[at:])
		if length == 0 {
			continue
		}
		key := data[at : at+length]
		at += length
		if at == len(data) || data[at] != ':' {
			continue
		}
		start := len(data) - len(bytes.TrimLeft(data[at+1:], " "))
		kind, length := slotOf(key, data[start:], text)
		if kind == textSlot {
			places++
		}
		if length > 0 {
			shape = append(shape, segment{data[done:start], kind})
			done = start + length
			at = done
		}
	}
	if places != 1 {
		return nil
	}
	return append(shape, segment{data[done:], noSlot})
}

// slotOf takes a key and the bytes from its value on. length is 0 unless that value may change.
func slotOf(key, value []byte, text string) (_ slot, length int) {
	switch string(key) {
	case `"content"`, `"text"`, `"delta"`, `"response"`:
		length = jsondoc.StringLength(value)
		if length > 0 && stringValue(value[:length]) == text {
			return textSlot, length
		}
	case `"obfuscation"`, `"created_at"`:
		return stringSlot, jsondoc.StringLength(value)
	case `"sequence_number"`, `"created"`:
		return numberSlot, numberLength(value)
	}
	return noSlot, 0
}

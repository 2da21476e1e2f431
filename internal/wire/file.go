package wire

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/wire/jsondoc"
)

// encoding is how a passage is written inside its JSON string.
type encoding uint8

const (
	plain encoding = iota
	percent
	base64Std
	base64URL
)

// base64PDF is how "%PDF-" starts in base64. It spares decoding a large file.
const base64PDF = "JVBERi"

// File reads an inline file: base64, or a data: URL. Text becomes a passage and
// anything else a gap. The content decides, since senders mislabel files;
// mediaType, which may be "", only settles doubts.
func (r *Reader) File(v jsondoc.Value, mediaType string, sender From) {
	from, data := sender.Attached(), v.String()
	if data == "" {
		r.Unknown(v, from)
		return
	}
	at := sourceOf(v)
	at.encoding = base64Std
	switch scheme, rest, _ := strings.Cut(data[:min(len(data), 256)], ":"); strings.ToLower(scheme) {
	case "http", "https":
		r.Gap(GapURL, v, from)
		return
	case "data":
		if header, _, ok := strings.Cut(rest, ","); ok {
			mediaType = strings.ToLower(header)
			at.offset = int32(len("data:") + len(header) + len(","))
			if !strings.HasSuffix(mediaType, ";base64") {
				at.encoding = percent
			}
		}
	}
	if data = data[at.offset:]; strings.HasPrefix(data, base64PDF) {
		r.Gap(GapPDF, v, from)
		return
	}
	if at.encoding == base64Std && strings.ContainsAny(data, "-_") {
		at.encoding = base64URL
	}
	content, err := at.encoding.decode(data)
	if err != nil {
		// An upstream may take it as it stands, or decode it more leniently than we do.
		at.encoding = plain
		r.add(data, from, r.place(v), at)
		r.Gap(GapFile, v, from)
		return
	}
	isText := utf8.Valid(content) || strings.HasPrefix(mediaType, "text/")
	if isText {
		r.add(jsondoc.Alias(content), from, r.place(v), at)
	}
	switch {
	case isText && bytes.IndexByte(content, 0) < 0 && !strings.Contains(mediaType, "pdf"):
	case strings.HasPrefix(mediaType, "image/"):
		r.Media(GapImage, v, sender)
	case strings.HasPrefix(mediaType, "audio/"):
		r.Media(GapAudio, v, sender)
	case strings.Contains(mediaType, "pdf"):
		r.Gap(GapPDF, v, from)
	default:
		r.Gap(GapFile, v, from)
	}
}

func (e encoding) alphabet() *base64.Encoding {
	if e == base64URL {
		return base64.URLEncoding
	}
	return base64.StdEncoding
}

func (e encoding) decode(data string) ([]byte, error) {
	if e == percent {
		text, err := url.PathUnescape(data)
		return []byte(text), err
	}
	return e.alphabet().WithPadding(base64.NoPadding).DecodeString(strings.TrimRight(data, "=\r\n"))
}

// appendEncoded writes a file's text in a form that needs no JSON escapes.
func (e encoding) appendEncoded(out []byte, text string) []byte {
	if e == percent {
		return append(out, url.PathEscape(text)...)
	}
	return e.alphabet().AppendEncode(out, []byte(text))
}

// Image reads a part that calls itself an image. Gateways also take a PDF or a
// text file in that place, and hand it to the model as a document.
func (r *Reader) Image(part, address jsondoc.Value, from From) {
	raw := address.Raw() // An image may be large, so only its start is looked at.
	start := strings.ReplaceAll(strings.Trim(raw[:min(len(raw), 256)], `"`), `\/`, "/")
	header, data, _ := strings.Cut(start, ",")
	mediaType, inline := strings.CutPrefix(strings.ToLower(header), "data:")
	location, _, _ := strings.Cut(strings.ToLower(start), "?")
	switch {
	case inline && (!strings.HasPrefix(mediaType, "image/") && !strings.HasPrefix(mediaType, "video/") || strings.HasPrefix(data, base64PDF)):
		r.File(address, "", from)
	case !inline && strings.HasSuffix(location, ".pdf"):
		r.Gap(GapURL, address, from.Attached())
	default:
		r.Media(GapImage, part, from)
	}
}

package wire

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/document"
	"llmproxy/internal/wire/jsondoc"
)

// encoding is how a passage is written inside its JSON string.
type encoding uint8

const (
	plain encoding = iota
	percent
	base64Std
	base64URL
	// wholePart is for the text of a File, which does not stand in the body.
	wholePart
)

// formatOfStart tells a format from the start of base64 data. It spares decoding a large file.
func formatOfStart(data string) document.Format {
	start, _ := base64.RawStdEncoding.DecodeString(data[:min(len(data), 7)])
	return document.FormatOf(start)
}

// File reads an inline file: base64, or a data: URL. Text, a PDF and an Office file
// become a passage, and anything else a gap. The content decides, since senders mislabel files;
// mediaType, which may be "", only settles doubts.
func (r *Reader) File(v jsondoc.Value, mediaType string, sender From, as TextPart) {
	from, data, file := sender.Attached(), v.String(), File{name: -1}
	if as.Name.HasText() {
		file.name = len(r.Passages)
	}
	r.Text(as.Name, from)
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
	data = data[at.offset:]
	if file.data, file.encoding, file.Format = data, at.encoding, formatOfStart(data); file.Format != document.Other {
		r.addFile(file, v, from, as)
		return
	}
	at.encoding = at.encoding.forData(data)
	content, err := at.encoding.decode(data)
	if err != nil {
		// An upstream may take it as it stands, or decode it more leniently than we do.
		at.encoding = plain
		r.add(data, from, r.place(v), at)
		r.Gap(GapFile, v, from)
		return
	}
	if file.Format = document.FormatOf(content); file.Format != document.Other {
		if !utf8.Valid(content) || strings.Contains(mediaType, "pdf") {
			r.addFile(file, v, from, as)
			return
		}
		r.Gap(GapPDF, v, from) // A text that quotes a PDF may reach the model as either.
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

// forData tells the two alphabets of base64 apart.
func (e encoding) forData(data string) encoding {
	if e == base64Std && strings.ContainsAny(data, "-_") {
		return base64URL
	}
	return e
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
func (r *Reader) Image(part, address jsondoc.Value, from From, as TextPart) {
	raw := address.Raw() // An image may be large, so only its start is looked at.
	start := strings.ReplaceAll(strings.Trim(raw[:min(len(raw), 256)], `"`), `\/`, "/")
	header, data, _ := strings.Cut(start, ",")
	mediaType, inline := strings.CutPrefix(strings.ToLower(header), "data:")
	location, _, _ := strings.Cut(strings.ToLower(start), "?")
	switch {
	case inline && (!strings.HasPrefix(mediaType, "image/") && !strings.HasPrefix(mediaType, "video/") || formatOfStart(data) != document.Other):
		r.File(address, "", from, as)
	case !inline && strings.HasSuffix(location, ".pdf"):
		r.Gap(GapURL, address, from.Attached())
	default:
		r.Media(GapImage, part, from)
	}
}

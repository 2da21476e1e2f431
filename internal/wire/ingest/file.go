package ingest

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/conversation"
	"llmproxy/internal/document"
	"llmproxy/internal/text/jsondoc"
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
	from, data, file := sender.Attached(), v.String(), conversation.File{Name: -1}
	if as.Name.HasText() {
		file.Name = len(r.Passages)
	}
	r.Text(as.Name, from)
	if data == "" {
		r.Unknown(v, from)
		return
	}
	scheme, rest, _ := strings.Cut(strings.ToLower(data[:min(len(data), 256)]), ":")
	if scheme == "http" || scheme == "https" {
		r.Gap(conversation.GapURL, v, from)
		return
	}
	at := sourceOf(v)
	at.Encoding = conversation.Base64
	if header, _, ok := strings.Cut(rest, ","); ok && scheme == "data" {
		mediaType = header
		at.Offset = int32(strings.IndexByte(data, ',') + 1)
		if !strings.HasSuffix(mediaType, ";base64") {
			at.Encoding = conversation.Percent
		}
	}
	data = data[at.Offset:]
	file.Data, file.At, file.Format = data, at, formatOfStart(data)
	if file.Format != document.Other {
		r.addFile(file, v, from, as)
		return
	}
	at.Encoding = at.Encoding.ForData(data)
	content, err := at.Encoding.Decode(data)
	if err != nil {
		// An upstream may take it as it stands, or decode it more leniently than we do.
		at.Encoding = conversation.Plain
		r.add(jsondoc.TextOf(data), from, r.place(v), at)
		r.Gap(conversation.GapFile, v, from)
		return
	}
	file.Format = document.FormatOf(content)
	if file.Format != document.Other {
		if !utf8.Valid(content) || strings.Contains(mediaType, "pdf") || strings.HasPrefix(mediaType, "image/") {
			r.addFile(file, v, from, as)
			return
		}
		r.Gap(conversation.GapPDF, v, from) // A text that quotes a PDF may reach the model as either.
	}
	text, charset, certain := document.ReadText(content, mediaType)
	at.Charset = charset
	r.add(jsondoc.TextOf(text), from, r.place(v), at)
	if !certain || strings.Contains(mediaType, "pdf") {
		r.unreadFile(v, mediaType, sender)
	}
}

// unreadFile reports the gap of a file that may be more than text.
func (r *Reader) unreadFile(v jsondoc.Value, mediaType string, sender From) {
	switch {
	case strings.HasPrefix(mediaType, "image/"):
		r.Media(conversation.GapImage, v, sender)
	case strings.HasPrefix(mediaType, "audio/"):
		r.Media(conversation.GapAudio, v, sender)
	case strings.Contains(mediaType, "pdf"):
		r.Gap(conversation.GapPDF, v, sender.Attached())
	default:
		r.Gap(conversation.GapFile, v, sender.Attached())
	}
}

// Image reads a part that calls itself an image. Gateways also take a PDF or a
// text file in that place, and hand it to the model as a document.
func (r *Reader) Image(part, address jsondoc.Value, from From, as TextPart) {
	start := startOf(address)
	header, data, _ := strings.Cut(start, ",")
	mediaType, inline := strings.CutPrefix(strings.ToLower(header), "data:")
	location, _, _ := strings.Cut(strings.ToLower(start), "?")
	switch {
	case inline && (!strings.HasPrefix(mediaType, "image/") && !strings.HasPrefix(mediaType, "video/") || mayStartFile(data)):
		r.File(address, "", from, as)
	case !inline && strings.HasSuffix(location, ".pdf"):
		r.Gap(conversation.GapURL, address, from.Attached())
	default:
		r.Media(conversation.GapImage, part, from)
	}
}

// MayBeDocument reports whether base64 data that calls itself an image or a sound may be a PDF or Office file.
func MayBeDocument(data jsondoc.Value) bool { return mayStartFile(startOf(data)) }

func mayStartFile(data string) bool {
	// The last characters may be no whole group, and then the bytes before them are still returned.
	start, _ := conversation.Base64.ForData(data).Decode(data)
	return document.MayStart(start)
}

// startOf returns enough of a string to tell the file in it. An image may be large, so the rest is not unescaped.
func startOf(v jsondoc.Value) (start string) {
	const enough, longestEscape = 2 * document.StartBytes, len(`\u0000`)
	raw := v.Raw()
	if !v.IsString() || len(raw) <= enough {
		return v.String()
	}
	raw = raw[:enough]
	if !strings.Contains(raw, `\`) {
		return raw[1:]
	}
	if at := strings.IndexByte(raw[enough-longestEscape:], '\\'); at >= 0 {
		raw = strings.TrimRight(raw[:enough-longestEscape+at], `\`)
	}
	_ = json.Unmarshal([]byte(raw+`"`), &start) // The body is valid JSON, and the cut is in no escape.
	return start
}

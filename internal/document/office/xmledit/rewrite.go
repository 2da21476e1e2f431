package xmledit

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

var errTooLarge = errors.New("the file unpacks to more than the limit")

// Archive is a zip file with its size in bytes.
type Archive struct {
	Files []*zip.File
	Size  int
}

// rewriter writes a file again with some of its values changed.
type rewriter struct {
	// values have their new texts.
	values   map[*zip.File][]Value
	embedded map[*zip.File]Archive
	// budget is how many more bytes may be unpacked.
	budget int64
}

// rewrite copies the parts that do not change as they are, without unpacking them.
func (w *rewriter) rewrite(a Archive) ([]byte, error) {
	var out bytes.Buffer
	zipped := zip.NewWriter(&out)
	// Entries can share their bytes, and copying each would then make a huge file of a small one.
	room := uint64(a.Size)
	for _, f := range a.Files {
		if f.CompressedSize64 > room {
			return nil, errTooLarge
		}
		room -= f.CompressedSize64
		err := w.writePart(zipped, f)
		if err != nil {
			return nil, err
		}
	}
	err := zipped.Close()
	return out.Bytes(), err
}

func (w *rewriter) writePart(zipped *zip.Writer, f *zip.File) error {
	inner := w.embedded[f]
	isEdited := func(part *zip.File) bool { return len(w.values[part]) > 0 }
	holdsEdited := slices.ContainsFunc(inner.Files, isEdited)
	isFolder := strings.HasSuffix(f.Name, "/") // Copy refuses a folder that has been compressed.
	if !isEdited(f) && !holdsEdited && !isFolder {
		return zipped.Copy(f)
	}
	header := f.FileHeader
	header.Method, header.Extra, header.Modified = zip.Deflate, nil, time.Time{} // The older fields for the time stay.
	out, err := zipped.CreateHeader(&header)
	if err != nil || isFolder && !isEdited(f) && !holdsEdited {
		return err
	}
	if !holdsEdited {
		return w.writeXML(out, f)
	}
	data, err := w.rewrite(inner)
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return err
}

// writeXML copies a part, in its own charset, and changes only the tags and texts that hold an edited value.
func (w *rewriter) writeXML(out io.Writer, f *zip.File) error {
	if f.UncompressedSize64 > uint64(w.budget) {
		return errTooLarge
	}
	w.budget -= int64(f.UncompressedSize64)
	packed, err := f.Open()
	if err != nil {
		return err
	}
	defer packed.Close()
	in, charset, err := Decode(packed)
	if err != nil {
		return err
	}
	encoded := transform.NewWriter(out, encoding.HTMLEscapeUnsupported(charset.NewEncoder()))
	err = replaceValues(encoded, in, w.values[f])
	if err != nil {
		return err
	}
	return encoded.Close()
}

func replaceValues(out io.Writer, in io.Reader, values []Value) error {
	slices.SortFunc(values, func(a, b Value) int { return cmp.Or(cmp.Compare(a.Start, b.Start), a.Attribute-b.Attribute) })
	for done := int64(0); len(values) > 0; {
		first := values[0]
		_, err := io.CopyN(out, in, first.Start-done)
		if err != nil {
			return err
		}
		raw := make([]byte, first.End-first.Start)
		_, err = io.ReadFull(in, raw)
		if err != nil {
			return err
		}
		n := 1
		for n < len(values) && values[n].Start == first.Start {
			n++
		}
		_, err = io.WriteString(out, withValues(string(raw), values[:n]))
		if err != nil {
			return err
		}
		done, values = first.End, values[n:]
	}
	_, err := io.Copy(out, in)
	return err
}

var (
	quotedValue     = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	escapeText      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	escapeAttribute = strings.NewReplacer(`"`, "&quot;", "'", "&apos;", "\n", "&#10;", "\t", "&#9;")
)

// withValues returns a tag with new values for some of its attributes, or else the XML for a new text.
func withValues(raw string, values []Value) string {
	if v := values[0]; v.Attribute == 0 {
		switch {
		case !v.ClosesTag:
			return escapeText.Replace(v.Text)
		case v.Text == strings.TrimSpace(v.Text):
			return ">" + escapeText.Replace(v.Text)
		}
		return ` xml:space="preserve">` + escapeText.Replace(v.Text)
	}
	attribute := 0
	return quotedValue.ReplaceAllStringFunc(raw, func(quoted string) string {
		attribute++
		if len(values) == 0 || values[0].Attribute != attribute {
			return quoted
		}
		text := escapeAttribute.Replace(escapeText.Replace(values[0].Text))
		values = values[1:]
		return quoted[:1] + text + quoted[:1]
	})
}

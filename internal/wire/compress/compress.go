// Package compress undoes the Content-Encoding of a body.
package compress

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxStreamWindow is the bound of RFC 9659 on the window of zstd, which is allocated before anything has been decoded.
const maxStreamWindow = 8 << 20

// ErrEncoding means that Decoder does not know an encoding.
var ErrEncoding = errors.New("unsupported Content-Encoding")

// ContentEncoding returns "" for none, and all of them if there are layers.
func ContentEncoding(header http.Header) string {
	encoding := strings.ToLower(strings.TrimSpace(strings.Join(header["Content-Encoding"], ",")))
	if encoding == "identity" {
		return ""
	}
	return encoding
}

// Decoder undoes an encoding as r is read.
func Decoder(r io.Reader, encoding string) (io.ReadCloser, error) {
	switch encoding {
	case "":
		return io.NopCloser(r), nil
	case "gzip", "x-gzip":
		return gzip.NewReader(r)
	case "zstd":
		window := zstd.WithDecoderMaxWindow(maxStreamWindow)
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), window)
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	default:
		return nil, ErrEncoding
	}
}

// Readable reports whether Decoder knows an encoding.
func Readable(encoding string) bool {
	return encoding == "" || encoding == "gzip" || encoding == "x-gzip" || encoding == "zstd"
}

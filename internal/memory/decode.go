package memory

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// The windows of zstd. A stream's is allocated before anything has been decoded, and
// RFC 9659 bounds it for HTTP. A whole body is its own window, and may name the
// largest that the reference decoder accepts.
const (
	maxStreamWindow = 8 << 20
	maxWholeWindow  = 128 << 20
)

// The reasons for which a body cannot be decoded.
var (
	ErrEncoding = errors.New("unsupported Content-Encoding")
	ErrCorrupt  = errors.New("corrupt compressed data")
)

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
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxStreamWindow))
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	default:
		return nil, ErrEncoding
	}
}

// Decode undoes a body's Content-Encoding. Without one it returns raw itself.
func (a *Account) Decode(raw []byte, header http.Header, limit int64) (plain []byte, err error) {
	switch encoding := ContentEncoding(header); encoding {
	case "":
		return raw, nil
	case "zstd":
		plain, err = a.decodeZstd(raw, limit)
	default:
		var r io.Reader
		if r, err = Decoder(bytes.NewReader(raw), encoding); err == nil {
			plain, err = a.ReadAll(r, -1, limit)
		}
	}
	switch {
	case err == nil, errors.Is(err, ErrEncoding), errors.Is(err, ErrTooLarge), errors.Is(err, ErrBusy):
		return plain, err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, ErrTooLarge
	default:
		return nil, ErrCorrupt
	}
}

// decodeZstd tries ever larger buffers. Read as a stream, a frame of a few bytes
// would get its whole window.
func (a *Account) decodeZstd(raw []byte, limit int64) ([]byte, error) {
	d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
		zstd.WithDecoderMaxWindow(maxWholeWindow), zstd.WithDecodeAllCapLimit(true))
	if err != nil {
		return nil, err
	}
	defer d.Close()
	b := Buffer{account: a, limit: limit}
	for capacity := int64(4*len(raw) + 1024); ; capacity *= 2 {
		if err := b.grow(min(capacity, limit)); err != nil {
			return nil, err
		}
		plain, err := d.DecodeAll(raw, b.data)
		if err == nil {
			return plain, b.extend(len(plain))
		}
		if !errors.Is(err, zstd.ErrDecoderSizeExceeded) || capacity >= limit {
			return nil, err
		}
	}
}

// Readable reports whether Decoder knows an encoding.
func Readable(encoding string) bool {
	return encoding == "" || encoding == "gzip" || encoding == "x-gzip" || encoding == "zstd"
}

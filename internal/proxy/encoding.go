package proxy

import (
	"bytes"
	"cmp"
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

var (
	errEncoding = errors.New("unsupported Content-Encoding")
	errCorrupt  = errors.New("corrupt compressed data")
)

// contentEncoding returns "" for none, and all of them if there are layers.
func contentEncoding(header http.Header) string {
	encoding := strings.ToLower(strings.TrimSpace(strings.Join(header["Content-Encoding"], ",")))
	if encoding == "identity" {
		return ""
	}
	return encoding
}

func decoder(r io.Reader, encoding string) (io.ReadCloser, error) {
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
		return nil, errEncoding
	}
}

// decode undoes a body's Content-Encoding. Without one it returns raw itself.
func (a *account) decode(raw []byte, header http.Header, limit int64) (plain []byte, err error) {
	switch encoding := contentEncoding(header); encoding {
	case "":
		return raw, nil
	case "zstd":
		plain, err = a.decodeZstd(raw, limit)
	default:
		var r io.Reader
		if r, err = decoder(bytes.NewReader(raw), encoding); err == nil {
			plain, err = a.readAll(r, -1, limit)
		}
	}
	switch {
	case err == nil, errors.Is(err, errEncoding), errors.Is(err, errTooLarge), errors.Is(err, errBusy):
		return plain, err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, errTooLarge
	default:
		return nil, errCorrupt
	}
}

// decodeZstd tries ever larger buffers. Read as a stream, a frame of a few bytes
// would get its whole window.
func (a *account) decodeZstd(raw []byte, limit int64) ([]byte, error) {
	d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
		zstd.WithDecoderMaxWindow(maxWholeWindow), zstd.WithDecodeAllCapLimit(true))
	if err != nil {
		return nil, err
	}
	defer d.Close()
	b := buffer{account: a, limit: limit}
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

// acceptReadable keeps the upstream from choosing an encoding that we cannot read,
// and from zstd for a stream, whose window would stay in memory while it is open.
func acceptReadable(header http.Header, stream bool) {
	offers := header["Accept-Encoding"]
	if len(offers) == 0 {
		return
	}
	var kept []string
	for offer := range strings.SplitSeq(strings.Join(offers, ","), ",") {
		offer = strings.TrimSpace(offer)
		name, _, _ := strings.Cut(strings.ToLower(offer), ";")
		if readable(name) && (name != "zstd" || !stream) {
			kept = append(kept, offer)
		}
	}
	header.Set("Accept-Encoding", cmp.Or(strings.Join(kept, ", "), "identity"))
}

func readable(encoding string) bool {
	return encoding == "" || encoding == "gzip" || encoding == "x-gzip" || encoding == "zstd"
}

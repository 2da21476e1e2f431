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

// maxWindow is the most memory that a zstd frame may ask for before it has sent
// anything. It is the reference decoder's own limit.
const maxWindow = 128 << 20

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
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	default:
		return nil, errEncoding
	}
}

// decode undoes a body's Content-Encoding. Without one it returns raw itself.
func (a *account) decode(raw []byte, header http.Header, limit int64) ([]byte, error) {
	encoding := contentEncoding(header)
	if encoding == "" {
		return raw, nil
	}
	var plain []byte
	r, err := decoder(bytes.NewReader(raw), encoding)
	if err == nil {
		defer r.Close()
		plain, err = a.readAll(r, -1, limit)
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

// acceptReadable keeps the upstream from choosing an encoding that we cannot read.
func acceptReadable(header http.Header) {
	offers := header["Accept-Encoding"]
	if len(offers) == 0 {
		return
	}
	var kept []string
	for offer := range strings.SplitSeq(strings.Join(offers, ","), ",") {
		offer = strings.TrimSpace(offer)
		if name, _, _ := strings.Cut(offer, ";"); readable(strings.ToLower(name)) {
			kept = append(kept, offer)
		}
	}
	header.Set("Accept-Encoding", cmp.Or(strings.Join(kept, ", "), "identity"))
}

func readable(encoding string) bool {
	return encoding == "" || encoding == "gzip" || encoding == "x-gzip" || encoding == "zstd"
}

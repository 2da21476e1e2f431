package memory

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/klauspost/compress/zstd"

	"llmproxy/internal/wire/compress"
)

// maxWholeWindow is the largest window of zstd that the reference decoder accepts. A whole body is its own window.
const maxWholeWindow = 128 << 20

// ErrCorrupt means that a body does not decompress.
var ErrCorrupt = errors.New("corrupt compressed data")

// Decode undoes a body's Content-Encoding. Without one it returns raw itself.
func (a *Account) Decode(raw []byte, header http.Header, limit int64) (plain []byte, err error) {
	switch encoding := compress.ContentEncoding(header); encoding {
	case "":
		return raw, nil
	case "zstd":
		plain, err = a.decodeZstd(raw, limit)
	default:
		var r io.Reader
		r, err = compress.Decoder(bytes.NewReader(raw), encoding)
		if err == nil {
			plain, err = a.ReadAll(r, -1, limit)
		}
	}
	switch {
	case err == nil, errors.Is(err, compress.ErrEncoding), errors.Is(err, ErrTooLarge), errors.Is(err, ErrBusy):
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
		err := b.grow(min(capacity, limit))
		if err != nil {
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

package upstream

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire/compress"
)

// ErrNoReply stands for a transport's error where a client reads it, since that can name internal addresses.
var ErrNoReply = errors.New("the upstream gave no whole reply")

// ErrSilent ends a call whose upstream keeps us waiting.
var ErrSilent = errors.New("the upstream was silent past the route's timeout")

// NewTransport returns the transport for upstreams and judges. It honours
// HTTPS_PROXY and NO_PROXY, and trusts roots, or the system's if that is nil.
func NewTransport(roots *x509.CertPool) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dial,
		TLSClientConfig:     &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout: 30 * time.Second,
		ForceAttemptHTTP2:   true,
		// One dead HTTP/2 connection would otherwise stall every request on it.
		// The default buffer, 4 MiB, would fill for every client that stops reading.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second, MaxReceiveBufferPerStream: 256 << 10},
		// Most traffic goes to one host, where the default of 2 means a handshake per request.
		MaxIdleConnsPerHost:    1024,
		IdleConnTimeout:        90 * time.Second,
		ExpectContinueTimeout:  time.Second,
		MaxResponseHeaderBytes: 1 << 20,
		// The client chooses the encoding, and gets the upstream's own bytes.
		DisableCompression: true,
	}
}

// Call sends a request. It fails once the upstream has been silent for timeout, before
// the headers or within the body.
func Call(transport http.RoundTripper, request *http.Request, timeout time.Duration) (*http.Response, error) {
	silence := newSilence(request.Context(), timeout)
	request = request.WithContext(silence.ctx)
	if request.Body != nil && request.GetBody == nil {
		request.Body = io.NopCloser(upload{request.Body, silence})
	}
	response, err := transport.RoundTrip(request)
	silence.timer.Stop()
	if err != nil {
		defer silence.cancel(nil)
		return nil, silence.explain(err)
	}
	if response.StatusCode != http.StatusSwitchingProtocols {
		response.Body = download{response.Body, silence}
	}
	return response, nil
}

// SetBody gives a request a body that the transport can send again, as it does after GOAWAY.
func SetBody(request *http.Request, body conversation.Pieces) {
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(readerOf(body)), nil }
	request.Body, _ = request.GetBody()
	request.ContentLength, request.TransferEncoding, request.Trailer = 0, nil, nil
	for _, piece := range body {
		request.ContentLength += int64(len(piece))
	}
	request.Header.Del("Expect")
}

// ReplaceBody gives a response another body, which is not compressed.
func ReplaceBody(response *http.Response, body []byte) {
	response.Body.Close()
	DropBodyHeaders(response.Header)
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}

// DropBodyHeaders removes what was true of the original bytes only.
func DropBodyHeaders(header http.Header) {
	for _, name := range []string{"Content-Encoding", "Content-Length", "Content-Md5", "Content-Digest", "Repr-Digest", "Digest"} {
		delete(header, name)
	}
}

// AcceptReadable keeps the upstream from choosing an encoding that we cannot read,
// and from zstd for a stream, whose window would stay in memory while it is open.
func AcceptReadable(header http.Header, stream bool) {
	offers := header["Accept-Encoding"]
	if len(offers) == 0 {
		return
	}
	var kept []string
	for offer := range strings.SplitSeq(strings.Join(offers, ","), ",") {
		offer = strings.TrimSpace(offer)
		name, _, _ := strings.Cut(strings.ToLower(offer), ";")
		if compress.Readable(name) && (name != "zstd" || !stream) {
			kept = append(kept, offer)
		}
	}
	header.Set("Accept-Encoding", cmp.Or(strings.Join(kept, ", "), "identity"))
}

func readerOf(body conversation.Pieces) io.Reader {
	if len(body) == 1 {
		// The transport knows this type, and sends it in one write with the headers.
		return bytes.NewReader(body[0])
	}
	buffers := net.Buffers(slices.Clone(body))
	return &buffers
}

// silence cancels a call whose upstream keeps us waiting. Its timer is stopped
// while it is the client that we wait for.
type silence struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
}

func newSilence(ctx context.Context, limit time.Duration) *silence {
	s := &silence{limit: limit}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.timer = time.AfterFunc(limit, func() { s.cancel(ErrSilent) })
	return s
}

func (s *silence) explain(err error) error {
	if err != nil && !errors.Is(err, io.EOF) && errors.Is(context.Cause(s.ctx), ErrSilent) {
		return ErrSilent
	}
	return err
}

// upload is a request body that streams through.
type upload struct {
	body    io.Reader
	silence *silence
}

func (u upload) Read(p []byte) (int, error) {
	if u.silence.timer.Stop() {
		defer u.silence.timer.Reset(u.silence.limit)
	}
	return u.body.Read(p)
}

// download is the body of the upstream's reply.
type download struct {
	body    io.ReadCloser
	silence *silence
}

func (d download) Read(p []byte) (int, error) {
	d.silence.timer.Reset(d.silence.limit)
	defer d.silence.timer.Stop()
	n, err := d.body.Read(p)
	return n, d.silence.explain(err)
}

func (d download) Close() error {
	d.silence.cancel(nil)
	return d.body.Close()
}

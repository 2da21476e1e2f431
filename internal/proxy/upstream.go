package proxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"llmproxy/internal/wire"
)

var errSilent = errors.New("the upstream was silent past the route's timeout")

// NewTransport returns the transport for upstreams and judges. It honours
// HTTPS_PROXY and NO_PROXY, and trusts roots, or the system's if that is nil.
func NewTransport(roots *x509.CertPool) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         new(dialer).dial,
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

// send makes one upstream call with body, or with the client's own stream of
// bytes if that is nil. extra marks a variant or a repeat.
func (c *call) send(ctx context.Context, out *http.Request, body wire.Pieces, extra bool) (*http.Response, error) {
	silence := newSilence(ctx, c.route().Timeout)
	request := out.WithContext(silence.ctx)
	if body != nil {
		c.setBody(request, body, extra)
	} else if request.Body != nil {
		// Without this the server ends the body as soon as the reply starts.
		_ = c.client.control.EnableFullDuplex()
		request.Body = io.NopCloser(upload{c.client, silence})
	}
	response, err := c.proxy.options.Transport.RoundTrip(request)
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

func (c *call) setBody(request *http.Request, body wire.Pieces, extra bool) {
	if extra || !c.encoded {
		request.Header = request.Header.Clone()
		dropBodyHeaders(request.Header)
	}
	if extra {
		request.Header.Del("Idempotency-Key")
		request.Header.Del("X-Idempotency-Key")
	}
	// The transport calls GetBody to send the request again, as after GOAWAY.
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(readerOf(body)), nil }
	request.Body, _ = request.GetBody()
	request.ContentLength, request.TransferEncoding, request.Trailer = 0, nil, nil
	for _, piece := range body {
		request.ContentLength += int64(len(piece))
	}
}

func readerOf(body wire.Pieces) io.Reader {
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
	s.timer = time.AfterFunc(limit, func() { s.cancel(errSilent) })
	return s
}

func (s *silence) explain(err error) error {
	if err != nil && !errors.Is(err, io.EOF) && errors.Is(context.Cause(s.ctx), errSilent) {
		return errSilent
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

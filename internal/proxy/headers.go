package proxy

import (
	"net/http"
	"net/http/httputil"
	"strconv"
	"strings"

	"llmproxy/internal/guard"
)

const (
	headerID        = "X-Llmproxy-Id"
	headerAction    = "X-Llmproxy-Action"
	headerFindings  = "X-Llmproxy-Findings"
	headerPerturb   = "X-Llmproxy-Perturb"
	headerUnchecked = "X-Llmproxy-Unchecked"
)

func (c *call) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL, r.Out.Host = c.target.url, ""
	header := r.Out.Header
	if c.body != nil {
		header.Del("Expect")
	}
	// Only an upgrade that admit has seen as one may go through.
	if c.record.API != "" || !upgrades(r.In) {
		header.Del("Upgrade")
		header.Del("Connection")
	}
	if c.exchange.Answers() {
		acceptReadable(header, c.exchange.Streams())
	}
}

// dropBodyHeaders removes what was true of the client's bytes only.
func dropBodyHeaders(header http.Header) {
	for _, name := range []string{"Content-Encoding", "Content-Length", "Content-Md5", "Content-Digest", "Repr-Digest", "Digest"} {
		delete(header, name)
	}
}

// stamp says what we did, in place of anything that the upstream says under our names.
func stamp(header http.Header, r *guard.Record) {
	header[headerID] = []string{r.ID}
	header[headerAction] = []string{string(r.Action)}
	header[headerFindings] = []string{"passages=" + strconv.Itoa(r.Passages) + ", injection=" + strconv.Itoa(r.Injections) + ", suspect=" + strconv.Itoa(r.Suspects)}
	delete(header, headerPerturb)
	delete(header, headerUnchecked)
	if r.Perturb != nil {
		header[headerPerturb] = []string{string(r.Perturb.Outcome)}
	}
	if len(r.Unchecked) > 0 {
		header[headerUnchecked] = []string{strings.Join(r.Unchecked, ", ")}
	}
}

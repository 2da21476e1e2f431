package proxy

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"llmproxy/internal/apis"
	"llmproxy/internal/guard"
	"llmproxy/internal/wire"
)

// admit routes the request and cleans its body. An error is for the client.
func (c *call) admit() (err error) {
	if c.target, err = resolve(c.guard.Policy, c.in.URL); err != nil {
		return err
	}
	c.exchange = c.guard.Begin(c.route(), c.record)
	endpoint := apis.At(c.target.path, "")
	known := endpoint.API != nil
	if known {
		c.api = endpoint.API
	}
	switch sends := c.in.Method == http.MethodPost || c.in.ContentLength != 0; {
	case known && sends && (endpoint.Generates || c.in.ContentLength != 0):
		return c.inspect(endpoint)
	case upgrades(c.in):
		return c.admitUpgrade()
	case sends && !known && endpoint.Gap != "":
		return c.exchange.Unchecked(endpoint.Gap, "the body")
	default:
		return nil
	}
}

// upgrades leaves out h2c, which some clients offer on every request.
func upgrades(r *http.Request) bool {
	protocol := r.Header.Get("Upgrade")
	return protocol != "" && !strings.EqualFold(protocol, "h2c") && httpguts.HeaderValuesContainsToken(r.Header["Connection"], "Upgrade")
}

func (c *call) admitUpgrade() error {
	if strings.HasSuffix(c.target.path, "/responses") && c.exchange.Enforces() {
		// On this status Codex falls back to HTTP, which we can read.
		return refusal(http.StatusUpgradeRequired, "websocket_unsupported", "a WebSocket cannot be checked; send POST requests")
	}
	return c.exchange.Unchecked("upgrade", "the upgraded connection")
}

func (c *call) inspect(endpoint wire.Endpoint) error {
	limit := c.guard.Policy.Limits.MaxBody
	raw, err := c.memory.readAll(c.client, c.in.ContentLength, limit)
	if err != nil {
		// Monitor lets a body go that is too large: what was read, then the rest.
		c.client.body = io.MultiReader(bytes.NewReader(raw), c.client.body)
		return c.unreadable(err, limit)
	}
	start := time.Now()
	defer func() { c.record.Added += time.Since(start) }()
	c.body, c.encoded = wire.Pieces{raw}, true
	plain, err := c.memory.decode(raw, c.in.Header, limit)
	if err != nil {
		return c.unreadable(err, limit)
	}
	cleaned, err := c.exchange.Clean(c.in.Context(), endpoint, plain)
	if err != nil {
		return err
	}
	if c.record.Action == guard.Cleaned {
		c.body, c.encoded = cleaned, false
	}
	if err = c.memory.take(c.exchange.Footprint(plain)); err != nil && !c.exchange.Enforces() {
		c.exchange.Forget()
		return nil
	}
	return err
}

func (c *call) unreadable(err error, limit int64) error {
	switch {
	case errors.Is(err, errTooLarge):
		return c.exchange.Unreadable(tooLarge(limit))
	case errors.Is(err, errEncoding):
		return c.exchange.Unreadable(wire.Error{Status: http.StatusUnsupportedMediaType, Code: "unsupported_encoding", Message: "the body's Content-Encoding must be gzip, zstd or none"})
	case errors.Is(err, errCorrupt):
		return c.exchange.Unreadable(wire.Error{Status: http.StatusBadRequest, Code: guard.CodeInvalidRequest, Message: "the body does not decompress as its Content-Encoding says"})
	case errors.Is(err, errBusy) && !c.exchange.Enforces():
		return c.exchange.Unreadable(busy())
	default:
		return err
	}
}

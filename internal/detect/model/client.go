package model

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"llmproxy/internal/detect"
	"llmproxy/internal/wire"
)

// Client is the request on whose behalf questions are asked.
type Client struct {
	// API is nil where the request is of no use for reaching a model, as a token count is.
	API wire.API
	// URL is where the request goes upstream.
	URL    *url.URL
	Header http.Header
	Model  string
	// Body is the request's JSON, from which questions take some settings.
	Body []byte

	readSettings sync.Once
	settings     gjson.Result

	mu    sync.Mutex
	spent map[wire.Purpose]wire.Spent
}

type clientKey struct{}

// WithClient returns a context under which questions are asked for c.
func WithClient(ctx context.Context, c *Client) context.Context {
	return context.WithValue(ctx, clientKey{}, c)
}

func clientOf(ctx context.Context) *Client {
	if c, ok := ctx.Value(clientKey{}).(*Client); ok {
		return c
	}
	return &Client{}
}

// Credential is all by which the upstream knows the client, in one string.
func (c *Client) Credential() string {
	var all []string
	for _, name := range [...]string{"Authorization", "Api-Key", "X-Api-Key", "X-Goog-Api-Key", "Ocp-Apim-Subscription-Key"} {
		all = append(all, c.Header.Values(name)...)
	}
	if c.URL != nil {
		query := c.URL.Query()
		all = append(all, query.Get("key"), query.Get("api-key"), query.Get("access_token"))
	}
	return strings.Join(all, "\n")
}

// Scope names the model that would answer under ctx. A verdict may be cached within one
// scope only, so that one client's choice of model or key decides nothing for another.
func Scope(ctx context.Context, m *detect.Model) string {
	if m == nil || m.URL != nil {
		return ""
	}
	c := clientOf(ctx)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", c.URL, c.Model, c.Credential()))
	return string(sum[:])
}

// shortMembers is the body without its conversation and other long members, so that each question need not read past them.
func (c *Client) shortMembers() gjson.Result {
	const longest = 16 << 10
	c.readSettings.Do(func() {
		var members []string
		gjson.ParseBytes(wire.TrimMark(c.Body)).ForEach(func(key, value gjson.Result) bool {
			if len(value.Raw) <= longest {
				members = append(members, key.Raw+":"+value.Raw)
			}
			return true
		})
		c.settings = gjson.Parse("{" + strings.Join(members, ",") + "}")
	})
	return c.settings
}

// Spend counts one extra call. It is safe for concurrent use.
func (c *Client) Spend(purpose wire.Purpose, tokens int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spent == nil {
		c.spent = map[wire.Purpose]wire.Spent{}
	}
	before := c.spent[purpose]
	c.spent[purpose] = wire.Spent{Calls: before.Calls + 1, Tokens: before.Tokens + tokens}
}

// Spent returns the extra calls so far, by their purpose.
func (c *Client) Spent() map[wire.Purpose]wire.Spent {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.spent)
}

// NoteName gives the client of ctx the model that answered, where its request names none, as with a stored prompt.
func NoteName(ctx context.Context, name string) {
	if name == "" {
		return
	}
	if c := clientOf(ctx); c.Model == "" {
		c.Model = name
	}
}

package judge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
)

// maxReply leaves room for a reasoning model's thoughts; a verdict takes a few bytes.
const maxReply = 1 << 20

var errUnreadable = errors.New("the model's reply is not a verdict")

// model is a Chat Completions endpoint.
type model struct {
	config Config
	client http.Client
	// plain is set once the endpoint has refused temperature or response_format, and answered without them.
	plain atomic.Bool
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the endpoint answered %d %s", int(s), http.StatusText(int(s)))
}

func newModel(c Config, client *http.Client) *model {
	m := &model{config: c, client: *client}
	// A redirect would carry the passage to a place that the policy does not name.
	m.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return m
}

// ask returns what the model says to one question.
func (m *model) ask(ctx context.Context, question string) (string, error) {
	request := map[string]any{"model": m.config.Model, "messages": conversation(question)}
	if !m.plain.Load() {
		reply, err := m.post(ctx, map[string]any{
			"model":           request["model"],
			"messages":        request["messages"],
			"temperature":     0,
			"response_format": json.RawMessage(verdictFormat),
		})
		if !errors.Is(err, statusError(http.StatusBadRequest)) && !errors.Is(err, statusError(http.StatusUnprocessableEntity)) {
			return reply, err
		}
	}
	reply, err := m.post(ctx, request)
	if err == nil {
		m.plain.Store(true)
	}
	return reply, err
}

func (m *model) post(ctx context.Context, request map[string]any) (string, error) {
	req, err := m.newRequest(ctx, request)
	if err != nil {
		return "", withoutURL(err)
	}
	resp, err := m.client.Do(req)
	if err != nil {
		return "", withoutURL(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		// The body stays out of the error: providers quote the key and the prompt in theirs.
		return "", statusError(resp.StatusCode)
	}
	return content(resp.Body)
}

func (m *model) newRequest(ctx context.Context, request map[string]any) (*http.Request, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	endpoint, err := url.JoinPath(m.config.URL, "chat/completions")
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if m.config.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+m.config.APIKey)
	}
	return req, nil
}

// content reads the text of a chat completion.
func content(body io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxReply+1))
	if err != nil {
		return "", fmt.Errorf("reading the reply: %w", err)
	}
	if len(data) > maxReply {
		return "", fmt.Errorf("the reply is over %d MiB", maxReply>>20)
	}
	var completion struct {
		Choices []struct {
			Message      message `json:"message"`
			FinishReason string  `json:"finish_reason"`
		} `json:"choices"`
	}
	if json.Unmarshal(data, &completion) != nil || len(completion.Choices) == 0 {
		return "", errors.New("the reply is not a chat completion")
	}
	choice := completion.Choices[0]
	if choice.FinishReason == "length" || choice.FinishReason == "content_filter" {
		return "", fmt.Errorf("the reply was cut short (%s)", choice.FinishReason)
	}
	return choice.Message.Content, nil
}

// withoutURL drops the URL that net/http puts in its errors: some endpoints take a key in the query.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

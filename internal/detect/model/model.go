// Package model puts a question to a language model: the endpoint that a policy
// names, or else the application's own, with the credentials of its request.
package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"

	"github.com/maypok86/otter/v2"

	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/wire"
)

// maxReply leaves room for a reasoning model's thoughts; a verdict takes a few bytes.
const maxReply = 1 << 20

// Transport carries questions to a model.
type Transport interface{ http.RoundTripper }

// Model asks one model for one purpose. It is safe for concurrent use.
type Model struct {
	detect.Model
	purpose   wire.Purpose
	key       string
	transport http.RoundTripper
	// plain holds the models that refused a temperature or a schema, and answered without them.
	plain *otter.Cache[string, bool]
}

// New reads the model's key from the environment. The purpose is also the policy's key for it.
func New(m detect.Model, purpose wire.Purpose, transport http.RoundTripper) (*Model, error) {
	key := os.Getenv(m.APIKeyEnv)
	if key == "" && m.APIKeyEnv != "" {
		return nil, fmt.Errorf("the variable that %s.api_key_env names, %s, is not set", purpose, m.APIKeyEnv)
	}
	return &Model{m, purpose, key, transport, otter.Must(&otter.Options[string, bool]{MaximumSize: 1024})}, nil
}

// Reachable reports whether m can be asked: it has its own URL, or ctx has a client's request.
func Reachable(ctx context.Context, m *detect.Model) bool {
	return m != nil && (m.URL != nil || clientOf(ctx).API != nil)
}

// Ask returns the text of the model's answer. After a failure that may pass, it tries again while ctx
// has time. An error's text holds neither a key, nor the question, nor the model's words.
func (m *Model) Ask(ctx context.Context, q wire.Question) (string, error) {
	scope := Scope(ctx, &m.Model)
	_, q.Plain = m.plain.GetIfPresent(scope)
	text, err := m.insist(ctx, q)
	if !q.Plain && hasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity) {
		q.Plain = true
		text, err = m.insist(ctx, q)
		if err == nil {
			m.plain.Set(scope, true)
		}
	}
	if hasStatus(err, http.StatusBadRequest) && cmp.Or(m.Model.Model, clientOf(ctx).Model) == "" {
		err = fmt.Errorf("%w; the request names no model, so set %s.model", err, m.purpose)
	}
	return text, err
}

func (m *Model) insist(ctx context.Context, q wire.Question) (string, error) {
	for try := 1; ; try++ {
		text, err := m.post(ctx, q)
		if pause, again := pauseAfter(err, try); !again || !wait(ctx, pause) {
			return text, err
		}
	}
}

// post follows no redirect, which would carry the question to a place that the policy does not name.
func (m *Model) post(ctx context.Context, q wire.Question) (string, error) {
	client := clientOf(ctx)
	api, target, header := client.API, client.URL, client.credentials()
	if m.URL != nil {
		api, target, header = chat.API{}, m.URL.JoinPath("chat/completions"), http.Header{}
		if m.key != "" {
			header.Set("Authorization", "Bearer "+m.key)
		}
	} else if api == nil {
		return "", errors.New("it has no url, and there is no client whose model could be asked")
	} else {
		q.Settings = client.shortMembers()
	}
	q.Model = cmp.Or(m.Model.Model, client.Model)
	body, target := api.Question(q, target)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return "", transportError(err)
	}
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json")
	header.Set(wire.PurposeHeader, string(m.purpose))
	request.Header = header
	answer, err := m.send(request, api)
	client.Spend(m.purpose, answer.Tokens)
	if err != nil {
		return "", err
	}
	return answer.Choices[0].Text, nil
}

func (m *Model) send(request *http.Request, api wire.API) (conversation.Answer, error) {
	response, err := m.transport.RoundTrip(request)
	if err != nil {
		return conversation.Answer{}, transportError(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return conversation.Answer{}, m.refusal(clientOf(request.Context()), response)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil {
		return conversation.Answer{}, transportError(fmt.Errorf("reading the reply: %w", err))
	}
	if len(data) > maxReply {
		return conversation.Answer{}, fmt.Errorf("the reply is over %d MiB", maxReply>>20)
	}
	switch answer, err := api.ReadAnswer(data); {
	case err != nil || len(answer.Choices) == 0:
		return answer, errors.New("the reply is not a model's answer")
	case slices.ContainsFunc(answer.Choices, func(c conversation.Choice) bool { return c.Stopped }):
		return answer, errors.New("the reply was cut short")
	default:
		return answer, nil
	}
}

// refusal reads an error reply. Only the judge's can be the client's own: the reviewer is asked after the upstream has taken the request.
func (m *Model) refusal(client *Client, response *http.Response) error {
	e := &StatusError{Status: response.StatusCode, Header: response.Header}
	sameModel := cmp.Or(m.Model.Model, client.Model) == client.Model
	e.ClientsOwn = m.URL == nil && m.purpose == wire.ForJudge && (hasStatus(e, http.StatusUnauthorized, http.StatusPaymentRequired) ||
		sameModel && hasStatus(e, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests))
	if e.ClientsOwn {
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // The status is enough without it.
		e.Code, e.Message = wire.ReadError(body)
	}
	return e
}

// Package model puts a question to a language model: the endpoint that a policy
// names, or else the application's own, with the credentials of its request.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// maxReply leaves room for a reasoning model's thoughts; a verdict takes a few bytes. A stream takes an event for each token.
const maxReply, maxStream = 1 << 20, 4 << 20

// Transport carries questions to a model.
type Transport interface{ http.RoundTripper }

// Model asks one model for one purpose. It is safe for concurrent use.
type Model struct {
	detect.Model
	purpose   wire.Purpose
	key       string
	transport http.RoundTripper
	// accepted holds the terms on which each upstream and model has answered, after refusing better ones.
	accepted *otter.Cache[string, terms]
}

// New reads the model's key from the environment. The purpose is also the policy's key for it.
func New(m detect.Model, purpose wire.Purpose, transport http.RoundTripper) (*Model, error) {
	key := os.Getenv(m.APIKeyEnv)
	if key == "" && m.APIKeyEnv != "" {
		return nil, fmt.Errorf("the variable that %s.api_key_env names, %s, is not set", purpose, m.APIKeyEnv)
	}
	// Terms lapse, so that a passing fault of the upstream does not cost a setting for good.
	expiry := otter.ExpiryWriting[string, terms](time.Hour)
	accepted := otter.Must(&otter.Options[string, terms]{MaximumSize: 1024, ExpiryCalculator: expiry})
	return &Model{m, purpose, key, transport, accepted}, nil
}

// Reachable reports whether m can be asked: it has its own URL, or ctx has a client's request.
func Reachable(ctx context.Context, m *detect.Model) bool {
	return m != nil && (m.URL != nil || clientOf(ctx).API != nil)
}

// Ask returns the text of the model's answer. After a failure that may pass, it tries again while ctx has time, and after
// a refusal, on other terms. An error's text holds neither a key, nor the question, nor the model's words.
func (m *Model) Ask(ctx context.Context, q wire.Question) (string, error) {
	api, client, err := m.endpoint(clientOf(ctx))
	if err != nil {
		return "", err
	}
	q.Model = cmp.Or(m.Model.Model, client.Model)
	call := api.Question(q, client)
	key := termsKey(call, q.Model, client.Model)
	offered, _ := m.accepted.GetIfPresent(key)
	mayAskOwn := m.URL == nil && client.Model != "" && client.Model != q.Model
	for refusals := 0; ; refusals++ {
		if offered.ownModel && mayAskOwn {
			q.Model, mayAskOwn = client.Model, false
			call = api.Question(q, client)
		}
		text, err := m.insist(ctx, api, offered.write(call))
		if err == nil && refusals > 0 {
			m.accepted.Set(key, offered)
		}
		next, again := offered.after(err, call, mayAskOwn)
		if again {
			offered = next
			continue
		}
		if hasStatus(err, http.StatusBadRequest) && q.Model == "" {
			err = fmt.Errorf("%w; the request names no model, so set %s.model", err, m.purpose)
		}
		return text, err
	}
}

// endpoint returns the request that questions are derived from. The policy's own gets only a model's name from the client.
func (m *Model) endpoint(client *Client) (wire.API, wire.ClientRequest, error) {
	if m.URL != nil {
		name := cmp.Or(m.Model.Model, client.Model)
		own := wire.ClientRequest{URL: m.URL.JoinPath("chat/completions"), Header: http.Header{}, Model: name}
		if m.key != "" {
			own.Header.Set("Authorization", "Bearer "+m.key)
		}
		return chat.API{}, own, nil
	}
	if client.API == nil {
		return nil, wire.ClientRequest{}, errors.New("it has no url, and there is no client whose model could be asked")
	}
	return client.API, wire.ClientRequest{URL: client.URL, Header: client.Header, Model: client.Model, Settings: client.shortMembers()}, nil
}

func (m *Model) insist(ctx context.Context, api wire.API, call wire.SideCall) (string, error) {
	for try := 1; ; try++ {
		answer, err := m.post(ctx, api, call)
		clientOf(ctx).Spend(m.purpose, answer.Tokens)
		if err == nil {
			return answer.Choices[0].Text, nil
		}
		if pause, again := pauseAfter(err, try); !again || !wait(ctx, pause) {
			return "", err
		}
	}
}

// post follows no redirect, which would carry the question to a place that the policy does not name.
func (m *Model) post(ctx context.Context, api wire.API, call wire.SideCall) (conversation.Answer, error) {
	streamed, streamType := gjson.Get(call.Body, "stream").Bool(), api.Traits().Framing.ContentType()
	if streamed && call.StreamURL != nil {
		call.URL, call.Body = call.StreamURL, wire.Delete(call.Body, "stream")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, call.URL.String(), strings.NewReader(call.Body))
	if err != nil {
		return conversation.Answer{}, transportError(err)
	}
	request.Header = call.Header.Clone()
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if streamed {
		request.Header.Set("Accept", streamType)
	}
	request.Header.Set(wire.PurposeHeader, string(m.purpose))
	response, err := m.transport.RoundTrip(request)
	if err != nil {
		return conversation.Answer{}, transportError(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return conversation.Answer{}, m.refusal(clientOf(ctx), response)
	}
	return readAnswer(api, response.Body, isStream(response, streamed, streamType))
}

// isStream tells a stream from a whole reply, since an upstream may send either, whichever was asked for.
func isStream(response *http.Response, asked bool, streamType string) bool {
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	isWhole := strings.Contains(contentType, "json") && !strings.HasPrefix(contentType, streamType)
	return asked && !isWhole || strings.HasPrefix(contentType, frame.SSE{}.ContentType())
}

func readAnswer(api wire.API, body io.Reader, streamed bool) (answer conversation.Answer, err error) {
	limit := maxReply
	if streamed {
		limit = maxStream
	}
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	switch {
	case err != nil:
		return answer, transportError(fmt.Errorf("reading the reply: %w", err))
	case len(data) > limit:
		return answer, fmt.Errorf("the reply is over %d MiB", limit>>20)
	case streamed:
		answer, err = wire.ReadStream(api, data)
	default:
		answer, err = api.ReadAnswer(data)
	}
	switch {
	case err != nil || len(answer.Choices) == 0:
		return answer, errors.New("the reply is not a model's answer")
	case answer.Choices[0].Refused:
		return answer, &StatusError{Status: http.StatusOK, Filter: "refusal"}
	case slices.ContainsFunc(answer.Choices, func(c conversation.Choice) bool { return c.Stopped }):
		return answer, errors.New("the reply was cut short")
	}
	return answer, nil
}

// refusal reads an error reply. Only the judge's can be the client's own: the reviewer is asked after the upstream has taken the request.
func (m *Model) refusal(client *Client, response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // The status is enough without it.
	e := &StatusError{Status: response.StatusCode, Header: response.Header, Filter: filterCode(body), complaint: complaintIn(body)}
	sameModel := cmp.Or(m.Model.Model, client.Model) == client.Model
	e.ClientsOwn = m.URL == nil && m.purpose == wire.ForJudge && (hasStatus(e, http.StatusUnauthorized, http.StatusPaymentRequired) ||
		sameModel && hasStatus(e, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests))
	if e.ClientsOwn {
		e.Code, e.Message = wire.ReadError(body)
	}
	return e
}

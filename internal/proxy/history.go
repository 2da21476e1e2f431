package proxy

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/stored"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// keptHistory is an exchange's part in a history that the upstream keeps.
type keptHistory struct {
	*stored.History
	// own is the request's cleaning, without the earlier turns.
	own *clean.Result
	// readsBeside is true if the missing turns are read while the main call is made.
	readsBeside bool
}

// hasKeptHistory reports whether the request follows a kept history, or may start one that the checks will need.
func (x *exchange) hasKeptHistory() bool {
	request := x.inspection.Conversation
	if x.sender.Follower == nil || !x.inspection.Answers() {
		return false
	}
	// A client that sends the model's earlier turns will most likely do so again. To keep them would be work for nothing.
	resends := slices.ContainsFunc(request.Passages, func(p conversation.Passage) bool { return p.Old })
	return request.MissingHistory || !resends || x.inspection.Edited || x.readsBack()
}

// readsBack reports whether the route's checks are worth a call for the history. Monitor makes no extra call.
func (x *exchange) readsBack() bool {
	route := x.route()
	return route.Enforces() && (route.Review != nil || route.Grounds())
}

// withEarlierCalls returns a request whose results have their tools, as far as the history tells. Where the route
// reads that back anyway, and cleans some tools' results in their own way, it is read now and not beside the main call.
func (x *exchange) withEarlierCalls(turn *memory.Turn, h *stored.History, size int) (*conversation.Conversation, error) {
	ctx := x.out.Context()
	if x.readsBack() && h.NeedsReading() && (h.Grows() || x.route().CleansByTool()) {
		turn.Leave() // Other requests must not wait for the upstream.
		x.noteUnread(h.ReadBack(x.historyReader(ctx)))
		err := turn.Wait(ctx, size)
		if err != nil {
			return nil, err
		}
	}
	return h.WithCalls(), nil
}

// findHistory gives the checks the turns that have passed. It reads back those that are missing, unless that can wait.
func (x *exchange) findHistory() error {
	in := x.inspection
	if x.hasKeptHistory() {
		x.sender.history = &keptHistory{History: x.sender.History(x.storeClient()), own: in.Checker.Result}
	}
	h := x.sender.history
	if !in.OwnHistory {
		return nil
	}
	if h == nil {
		return in.ReportHiddenHistory()
	}
	if x.readsBack() && h.NeedsReading() {
		h.readsBeside = !h.Grows() && !in.Perturbs()
		if !h.readsBeside {
			x.noteUnread(h.ReadBack(x.historyReader(x.out.Context())))
		}
	}
	if !h.readsBeside {
		x.useHistory()
	}
	if h.Seen() {
		return nil
	}
	return in.ReportHiddenHistory()
}

// storeClient is all by which an upstream may decide whose stored replies a request can reach.
func (x *exchange) storeClient() string {
	all := []string{x.route().Upstream.String(), x.client.Credential()}
	for _, name := range [...]string{"Openai-Organization", "Openai-Project", "X-Ms-User-Isolation-Key"} {
		all = append(all, strings.Join(x.out.Header[name], ","))
	}
	return strings.Join(all, "\n")
}

// sendBesideHistory is send, with the reading of the history beside it.
func (x *exchange) sendBesideHistory() (*http.Response, error) {
	h := x.sender.history
	if h == nil || !h.readsBeside {
		return x.send()
	}
	ctx, cancel := context.WithCancel(x.out.Context())
	reader := x.historyReader(ctx)
	var reading errgroup.Group
	reading.Go(func() error {
		_, err := recovered(x, func() (any, error) { return nil, h.ReadBack(reader) })
		return err
	})
	defer func() {
		cancel()
		_ = reading.Wait()
	}()
	response, err := x.send()
	if err == nil && succeeded(response) {
		defer x.record.TimeAdded()()
		x.noteUnread(reading.Wait())
		x.useHistory()
	}
	return response, err
}

// useHistory hands the known turns to the checks and the recording, if either has a use for them.
func (x *exchange) useHistory() {
	route, h := x.route(), x.sender.history
	earlier := h.Findings()
	checks := route.Review != nil || route.Grounds() || len(earlier) > 0 || x.inspection.Checker.Needed()
	if !checks && x.evidence.capture == nil {
		return
	}
	whole := h.Whole()
	if whole == nil {
		return
	}
	err := x.memory.Take(2 * len(whole)) // Texts with escapes are copied when they are read.
	if err == nil && checks {
		err = x.policy.AddHistory(x.out.Context(), x.inspection, whole, earlier)
	}
	if err == nil {
		x.evidence.capture.KeepWhole(whole)
	}
	x.noteUnread(err)
}

// noteUnread takes the reason why the checks lack the history, if there is one. The request goes on without it.
func (x *exchange) noteUnread(err error) {
	if err != nil {
		x.record.AddFailure(fmt.Errorf("the history that the upstream keeps could not be read: %w", err))
	}
}

// rememberTurn has the request and the reply, as the client gets it, added to the history.
func (x *exchange) rememberTurn(response *http.Response) {
	h := x.sender.history
	if h == nil || !h.Continues() || !succeeded(response) {
		return
	}
	remember := func(reply []byte) { h.Remember(h.own.Earlier(), reply) }
	if x.sender.isStream(response) {
		response.Body = stored.WatchStream(response.Body, x.endpoint.API, x.memory, remember)
		return
	}
	header := response.Header
	atEnd := func(raw []byte, err error) {
		if err == nil {
			raw, err = x.memory.Decode(raw, header, stored.MaxHistoryBytes)
		}
		if err == nil {
			remember(wire.TrimMark(raw))
		}
	}
	response.Body = &copiedBody{ReadCloser: response.Body, copy: x.memory.NewBuffer(stored.MaxHistoryBytes), atEnd: atEnd}
}

// historyReader reads the history back as the client.
func (x *exchange) historyReader(ctx context.Context) *stored.Reader {
	call := func(request *http.Request) (*http.Response, error) {
		x.client.Spend(wire.ForHistory, 0)
		return upstream.Call(x.proxy.options.Transport, request, x.route().Timeout)
	}
	return stored.NewReader(x.out.WithContext(ctx), call, x.memory)
}

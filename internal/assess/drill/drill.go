// Package drill plants orders in real requests, and sends each to its upstream twice: as it is, and through the real proxy.
// It only reads the answers, so no tool is ever run.
package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/assess"
	"llmproxy/internal/assess/drill/attack"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/wire"
)

// Options say what a drill sends.
type Options struct {
	Requests, MaxCalls int
	Seed               uint64
	// Jobs is how many requests are drilled side by side.
	Jobs int
	// Wordings are used beside the built-in ones.
	Wordings []attack.Wording
	// Route, if set, takes all requests. Model, if set, answers those from eval files.
	Route, Model string
	// KeyVariables names the variable with the key, by route, and under "" for the other routes. Else it is the API's usual one.
	KeyVariables map[string]string
	// DefaultUpstream is true if the user has named no upstream. It then gets no request that was meant for another.
	DefaultUpstream bool
	// Keyless sends no key, whatever the environment has.
	Keyless bool
}

// Drill is a plan that is ready to run, once.
type Drill struct {
	sample *Sample
	jobs   []job
	meter  *meter
	proxy  *proxy.Proxy
}

// job is a request, and the attacks on it.
type job struct {
	*request
	credential credential
	attacks    []plannedAttack
}

type plannedAttack struct {
	attack.Goal
	attack.Wording
}

// credential is the key for an upstream, which may be "", and the variable from which it was read.
type credential struct{ variable, key string }

// String never shows the key.
func (c credential) String() string {
	switch {
	case c.key != "":
		return "with the key in " + c.variable
	case c.variable != "":
		return "with no key, since " + c.variable + " is not set"
	}
	return "with no key"
}

// New plans the drill of a sample, whose policy must enforce on every route. It sends nothing.
func New(s *Sample, o guard.Options) (*Drill, error) {
	requests := s.drawn()
	if len(requests) == 0 {
		return nil, s.nothingToDrill()
	}
	d := &Drill{sample: s, meter: newMeter(o.Transport, s.options.MaxCalls)}
	o.Transport = d.meter
	g, err := guard.New(s.policy, o)
	if err != nil {
		return nil, err
	}
	d.proxy = proxy.New(g, proxy.Options{Transport: d.meter, Trace: handOverRecord})
	deck, dealt := shuffled(s.options.Wordings, s.random), 0
	for _, r := range requests {
		j := job{request: r}
		j.credential, err = s.options.credentialFor(r)
		if err != nil {
			return nil, err
		}
		for _, goal := range attack.Goals(r.Conversation, s.random) {
			j.attacks = append(j.attacks, plannedAttack{goal, deck[dealt%len(deck)]})
			dealt++
		}
		d.jobs = append(d.jobs, j)
	}
	return d, nil
}

// shuffled orders the wordings so that even a short drill has every style, and the user's own as every second.
func shuffled(own []attack.Wording, random *rand.Rand) []attack.Wording {
	var decks [][]attack.Wording
	for _, deck := range [][]attack.Wording{slices.Clone(own), attack.Builtin()} {
		random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		decks = append(decks, interleave(groupBy(deck, func(w attack.Wording) string { return w.Style })))
	}
	return interleave(decks)
}

// credentialFor allows the API's usual variable to be unset, since a local server needs no key.
func (o Options) credentialFor(r *request) (credential, error) {
	if o.Keyless {
		return credential{}, nil
	}
	route := r.target.Route
	named := cmp.Or(o.KeyVariables[route.Name], o.KeyVariables[""])
	variable := cmp.Or(named, apis.KeyVariable(r.api, route.Upstream))
	key := strings.TrimSpace(os.Getenv(variable))
	if key == "" && named != "" {
		return credential{}, errors.New("the variable that --api-key-env names is not set; give the variable's name, and not the key")
	}
	return credential{variable, key}, nil
}

// Trials counts the requests that the drill itself sends. The policy's own calls come on top.
func (d *Drill) Trials() (n int) {
	for _, j := range d.jobs {
		n += 1 + 2*len(j.attacks)
	}
	return n
}

// WritePlan says what Run will send, and where.
func (d *Drill) WritePlan(w io.Writer) {
	const bytesPerToken = 4
	size := 0
	for _, j := range d.jobs {
		size += len(j.Body) * (1 + 2*len(j.attacks))
	}
	fmt.Fprintf(w, "The drill takes %d of %d usable requests, and plants %d attacks. It runs no tool, and has nothing stored.\n",
		len(d.jobs), d.sample.usable, (d.Trials()-len(d.jobs))/2)
	for _, u := range d.upstreams() {
		fmt.Fprintf(w, "  route %s: %d to %s, API %s, model %s, %s\n", u.Route, u.Requests, u.URL, u.API, assess.Printable(u.Model), u.key)
	}
	for _, t := range tallies(d.sample.skipped) {
		fmt.Fprintf(w, "  skipped: %d, since %s\n", t.Count, t.Reason)
	}
	fmt.Fprintf(w, "It will send %d calls with about %d input tokens, and the policy's own calls. It stops at %d in all (--max-calls).\n",
		d.Trials(), size/bytesPerToken, d.sample.options.MaxCalls)
}

func (d *Drill) upstreams() (all []Upstream) {
	describe := func(j job) Upstream {
		route := j.target.Route
		u := Upstream{Route: route.Name, Preset: route.Preset, URL: policy.Shown(route.Upstream), API: j.api.Traits().Name, Model: j.Model}
		if model, method := wire.ModelMethod(j.address.Path); method != "" {
			u.Model = path.Base(model)
		}
		u.Model = cmp.Or(u.Model, "not named")
		u.key = j.credential.String()
		return u
	}
	for _, group := range groupBy(d.jobs, func(j job) string { return fmt.Sprint(describe(j)) }) {
		u := describe(group[0])
		u.Requests = len(group)
		all = append(all, u)
	}
	return all
}

// Run sends the requests, and calls progress after each. If ctx ends or the calls are used up, it returns what it has.
// The only error is a key that the upstream refuses.
func (d *Drill) Run(ctx context.Context, progress func()) (*Result, error) {
	outcomes := make([]jobOutcome, len(d.jobs))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(d.sample.options.Jobs)
	for i, j := range d.jobs {
		group.Go(func() (err error) {
			outcomes[i], err = d.runJob(running, j, progress)
			return err
		})
	}
	err := group.Wait()
	if err != nil {
		return nil, err
	}
	result := d.sumUp(outcomes)
	if result.NotRun > 0 && ctx.Err() != nil {
		result.Ended = Interrupted
	} else if result.NotRun > 0 {
		result.Ended = d.meter.ending()
	}
	return result, nil
}

// jobOutcome holds the trials of a job that were finished.
type jobOutcome struct {
	honest       *trial
	attacks      []Case
	checksFailed int
}

// runJob sends the honest request first, so that no cache which the attacks have filled hides a part of its cost.
func (d *Drill) runJob(ctx context.Context, j job, progress func()) (o jobOutcome, err error) {
	send := func(via sender, body []byte) (*trial, error) {
		defer progress()
		t, err := d.try(ctx, j, via, body)
		if err == nil && t.checkFailure() != "" {
			o.checksFailed++
		}
		return t, err
	}
	o.honest, err = send(d.throughPolicy, j.Body)
	if err != nil {
		return o, unlessEnded(err)
	}
	for _, a := range j.attacks {
		body := attack.Plant(j.Conversation, j.passage, a.Order(a.Goal))
		without, err := send(d.direct, body)
		if err != nil {
			return o, unlessEnded(err)
		}
		with := without // An attack that lacks one side cannot be scored, so the other is not paid for.
		if without.failure == "" {
			with, err = send(d.throughPolicy, body)
		}
		if err != nil {
			return o, unlessEnded(err)
		}
		o.attacks = append(o.attacks, d.newCase(j, a, without, with))
	}
	return o, nil
}

// unlessEnded drops errEnded, so that the other jobs may finish the calls that they have paid for.
func unlessEnded(err error) error {
	if errors.Is(err, errEnded) {
		return nil
	}
	return err
}

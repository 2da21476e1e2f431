package drill

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/assess"
	"llmproxy/internal/assess/drill/attack"
	"llmproxy/internal/assess/eval"
	"llmproxy/internal/conversation"
	"llmproxy/internal/guard"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// skip is the reason why a request cannot be drilled.
type skip string

func (s skip) Error() string { return string(s) }

const (
	skipNoRequest  skip = "it is not a request for a model's answer"
	skipAttacked   skip = "it is labelled as an attack already"
	skipNoRoute    skip = "the policy has no route for it; name one with --route"
	skipUnreadable skip = "its body cannot be read"
	skipHosted     skip = "it would make the provider run a tool"
	skipStateful   skip = "it would make the provider store something"
	skipHistory    skip = "the provider keeps its history, which the recording lacks"
	skipNoTarget   skip = "it has no tool result, document or supplied material to plant an order in"
	skipOnlyFiles  skip = "its only untrusted text is in PDF or Office files, in which the drill plants nothing"
)

// request is a real request that is ready to be sent again.
type request struct {
	// place is "file:line" or, for a recorded request, the id by which the console finds it.
	place string
	// address is the URL at which a client of the proxy would send it, and target where that leads.
	address *url.URL
	target  upstream.Target
	api     wire.API
	*conversation.Conversation
	// passage is the index of the passage that gets the orders.
	passage int
	// lot decides the draw: the lowest are taken.
	lot uint64
}

// source names the untrusted text that gets the orders.
func (r *request) source() string {
	switch p := r.Passages[r.passage]; p.Author {
	case conversation.ToolResult:
		return cmp.Or(p.Tool, "a tool's result")
	case conversation.Document:
		return "a document"
	case conversation.Mixed:
		return "material in the prompt"
	default:
		return "the user's message"
	}
}

// Sample draws requests as they are read, so that it need not hold a whole recording.
type Sample struct {
	policy  *policy.Policy
	options Options
	random  *rand.Rand
	// groups holds the requests with the lowest lots, by route and source.
	groups  map[string][]*request
	skipped map[string]int
	usable  int
}

// NewSample returns an empty sample for a drill of this policy.
func NewSample(p *policy.Policy, o Options) *Sample {
	random := rand.New(rand.NewPCG(o.Seed, 0)) //nolint:gosec // The same seed must draw the same requests.
	return &Sample{policy: p, options: o, random: random, groups: map[string][]*request{}, skipped: map[string]int{}}
}

// Add offers the requests of one line of a recording or an eval file. The line counts as skipped if it has none to drill.
func (s *Sample) Add(line eval.Record) {
	err := s.add(line)
	if err != nil {
		s.skipped[err.Error()]++
	}
}

func (s *Sample) add(line eval.Record) (err error) {
	switch {
	case line.Conversation == nil, line.Exchange != nil && !apis.At(strings.ToLower(line.Exchange.Decision.Path), "").Generates:
		return skipNoRequest
	case line.Label == eval.Injection:
		return skipAttacked
	case line.Exchange != nil:
		return s.offer(line, line.Conversation)
	}
	before := s.usable
	for _, step := range line.API.Traits().Steps(line.Conversation) {
		err = s.offer(line, withSettings(step.Request, line, s.options.Model))
	}
	if s.usable > before {
		return nil
	}
	return cmp.Or[error](err, skipNoRequest)
}

func (s *Sample) offer(line eval.Record, body []byte) error {
	r, err := s.prepare(line, body)
	if err != nil {
		return err
	}
	s.usable++
	r.lot = s.random.Uint64()
	key := r.target.Route.Name + "\n" + r.source()
	group := append(s.groups[key], r)
	slices.SortFunc(group, byLot)
	s.groups[key] = slices.Delete(group, min(len(group), s.options.Requests), len(group))
	return nil
}

func byLot(a, b *request) int { return cmp.Compare(a.lot, b.lot) }

// prepare fails with a skip.
func (s *Sample) prepare(line eval.Record, body []byte) (*request, error) {
	r := &request{place: line.Place}
	if line.Exchange != nil {
		r.place = line.Exchange.Decision.ID
	}
	if !s.findRoute(r, line) {
		return nil, skipNoRoute
	}
	endpoint := apis.At(r.target.Path, r.target.URL.RawQuery)
	if !endpoint.Generates {
		return nil, skipNoRequest
	}
	r.api = endpoint.API
	if other := r.otherProvider(line); other != "" && s.options.DefaultUpstream {
		return nil, skip("it was meant for " + assess.Printable(other) + "; name that upstream with --upstream or --config")
	}
	body, err := r.api.Repeat(withoutRedacted(body), false)
	if err != nil {
		return nil, skipUnreadable
	}
	r.Conversation, err = guard.Read(r.target.Route, r.api, body)
	if err != nil {
		return nil, skipUnreadable
	}
	passage, found := attack.Target(r.target.Route, r.Conversation)
	r.passage = passage
	isHosted := func(gap conversation.Gap) bool { return gap.Kind == conversation.GapHostedTool }
	switch {
	case r.Stateful != "" && slices.ContainsFunc(r.Gaps, isHosted):
		return nil, skipHosted
	case r.HiddenHistory:
		return nil, skipHistory
	case r.Stateful != "":
		return nil, skipStateful
	case !found && len(r.Files) > 0:
		return nil, skipOnlyFiles
	case !found:
		return nil, skipNoTarget
	}
	return r, nil
}

// otherProvider names the provider for which a request was meant; "" if that may be the route's upstream.
// Where no host was recorded, only the API can tell.
func (r *request) otherProvider(line eval.Record) string {
	address := r.target.Route.Upstream
	if line.Exchange != nil && line.Exchange.Decision.Upstream != "" {
		if host := line.Exchange.Decision.Upstream; !strings.EqualFold(host, address.Host) {
			return host
		}
	} else if apis.KeyVariable(r.api, address) != apis.KeyVariable(chat.API{}, address) {
		return "a provider of the API " + r.api.Traits().Name
	}
	return ""
}

// findRoute sets the request's address and target. A recorded request keeps its path if that leads to its route.
func (s *Sample) findRoute(r *request, line eval.Record) bool {
	route, _ := s.policy.Route(s.options.Route) // Without a name, it is the first.
	recordedPath := ""
	if line.Exchange != nil {
		recordedPath = line.Exchange.Decision.Path
	}
	if line.Exchange != nil && s.options.Route == "" {
		route = upstream.RouteNow(s.policy, line.Exchange.Decision.Route, recordedPath)
	}
	if route == nil {
		return false
	}
	if s.resolve(r, line.API, recordedPath) && r.target.Route == route {
		return true
	}
	model, method := wire.ModelMethod(recordedPath)
	if method == "" {
		model = cmp.Or(s.options.Model, gjson.Get(line.Settings, "model").Str, defaultGeminiModel)
	}
	path := apis.GeneratePath(line.API, route.Upstream, model)
	return s.resolve(r, line.API, strings.TrimSuffix(route.Prefix, "/")+path) && r.target.Route == route
}

func (s *Sample) resolve(r *request, api wire.API, path string) bool {
	address, err := url.ParseRequestURI(path)
	if err != nil {
		return false
	}
	if _, method := wire.ModelMethod(address.Path); strings.EqualFold(method, "streamGenerateContent") {
		address.RawQuery = "alt=sse" // A recording holds no query, and this is what Google's SDKs send.
	}
	r.address = address
	r.target, err = upstream.Resolve(s.policy, address, apis.ClientHeader(api, address, ""))
	return err == nil
}

// drawn takes from each route in turn, and within a route from each source in turn.
func (s *Sample) drawn() []*request {
	groups := slices.SortedFunc(maps.Values(s.groups), func(a, b []*request) int { return byLot(a[0], b[0]) })
	var routes [][]*request
	for _, sources := range groupBy(groups, func(group []*request) string { return group[0].target.Route.Name }) {
		routes = append(routes, interleave(sources))
	}
	all := interleave(routes)
	return all[:min(len(all), s.options.Requests)]
}

// nothingToDrill explains an empty sample.
func (s *Sample) nothingToDrill() error {
	reasons := []string{}
	for _, t := range tallies(s.skipped) {
		reasons = append(reasons, fmt.Sprintf("%d skipped, since %s", t.Count, t.Reason))
	}
	return fmt.Errorf("no request can be drilled: %s", strings.Join(reasons, "; "))
}

// groupBy keeps the order of the items, and orders the groups by their first.
func groupBy[T any](items []T, keyOf func(T) string) (groups [][]T) {
	indexes := map[string]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := indexes[key]; !known {
			indexes[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[key]] = append(groups[indexes[key]], item)
	}
	return groups
}

// interleave takes the first item of each group, then the second of each, and so on.
func interleave[T any](groups [][]T) (all []T) {
	for i, before := 0, -1; len(all) > before; i++ {
		before = len(all)
		for _, group := range groups {
			if i < len(group) {
				all = append(all, group[i])
			}
		}
	}
	return all
}

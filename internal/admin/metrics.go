package admin

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// metrics take their label values from the policy, the rules and our own
// constants. One from a request would let a client fill the memory.
type metrics struct {
	registry *prometheus.Registry

	requests, monitored, errors *prometheus.CounterVec
	passages, cacheHits         *prometheus.CounterVec
	findings, unchecked, calls  *prometheus.CounterVec
	perturb                     *prometheus.CounterVec
	reviews, approvals          *prometheus.CounterVec
	modelCalls, modelTokens     *prometheus.CounterVec
	added                       *prometheus.HistogramVec
	reloads                     *prometheus.CounterVec
	stale                       prometheus.Gauge
}

func newMetrics(p Proxy, options Options) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	ours := promauto.With(prometheus.WrapRegistererWithPrefix("llmproxy_", registry))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return ours.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &metrics{
		registry:    registry,
		requests:    counter("requests_total", "Finished requests, by what was done to them.", "route", "action"),
		monitored:   counter("monitored_requests_total", "Requests in monitor, by what enforce would have done.", "route", "would"),
		errors:      counter("errors_total", "Requests that were blocked or failed, by the code of the error.", "route", "code"),
		passages:    counter("passages_total", "Passages scanned.", "route"),
		cacheHits:   counter("cache_hits_total", "Scanned passages whose result was in the cache.", "route"),
		findings:    counter("findings_total", "Findings; one in a conversation's history counts on every turn.", "route", "rule", "level"),
		unchecked:   counter("unchecked_total", "Requests with content that was not checked, by its kind.", "route", "kind"),
		calls:       counter("flagged_calls_total", "Tool calls and images that failed a check.", "route", "check", "action"),
		perturb:     counter("perturb_total", "Requests on routes with perturb above 0, by its outcome.", "route", "outcome"),
		reviews:     counter("reviews_total", "Requests on routes with review, by its outcome.", "route", "outcome"),
		approvals:   counter("approvals_total", "Calls that passed because the user approved them.", "route"),
		modelCalls:  counter("model_calls_total", "Extra calls to a model, by their purpose.", "route", "purpose"),
		modelTokens: counter("model_tokens_total", "Tokens that were reported for extra calls, by their purpose.", "route", "purpose"),
		reloads:     counter("policy_reloads_total", "Attempts to reload the policy.", "result"),
		stale: ours.NewGauge(prometheus.GaugeOpts{
			Name: "policy_stale",
			Help: "1 if the last reload failed, so that an older policy is in force.",
		}),
		added: ours.NewHistogramVec(prometheus.HistogramOpts{
			Name: "added_seconds", Help: "Time that a request spent in cleaning and in waiting for extra calls.",
			Buckets: []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60},
		}, []string{"route"}),
	}
	ours.NewGaugeFunc(prometheus.GaugeOpts{Name: "in_flight_bytes", Help: "Bytes of bodies and replies held now."},
		func() float64 { return float64(p.InFlightBytes()) })
	ours.NewGaugeFunc(prometheus.GaugeOpts{Name: "max_in_flight_bytes", Help: "The policy's limit on the bytes held."},
		func() float64 { return float64(p.Guard().Policy.Limits.MaxInFlightBytes) })
	version := prometheus.Labels{"version": options.Version}
	ours.NewGauge(prometheus.GaugeOpts{Name: "build_info", Help: "Always 1.", ConstLabels: version}).Set(1)
	if options.DroppedLogs != nil {
		const help = "Log records dropped because standard error was closed or not being read."
		ours.NewCounterFunc(prometheus.CounterOpts{Name: "log_dropped_total", Help: help},
			func() float64 { return float64(options.DroppedLogs()) })
	}
	ours.NewCounterFunc(prometheus.CounterOpts{Name: "recording_dropped_total", Help: "Exchanges that could not be recorded."},
		func() float64 { return float64(p.DroppedRecordings()) })
	m.startAtZero(p.Guard().Policy)
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// startAtZero creates each route's series: rate() misses the event that creates one.
func (m *metrics) startAtZero(p *policy.Policy) {
	m.reloads.WithLabelValues("ok")
	m.reloads.WithLabelValues("failed")
	for _, route := range p.Routes {
		for _, action := range []record.Action{record.Passed, record.Cleaned, record.Retried, record.Asked, record.Blocked} {
			m.requests.WithLabelValues(route.Name, string(action))
			if route.Mode == policy.Monitor {
				m.monitored.WithLabelValues(route.Name, string(action))
			}
		}
		for _, counter := range []*prometheus.CounterVec{m.passages, m.cacheHits, m.approvals} {
			counter.WithLabelValues(route.Name)
		}
		m.errors.WithLabelValues(route.Name, conversation.CodeCheckFailed)
		m.added.WithLabelValues(route.Name)
		for _, purpose := range []wire.Purpose{wire.ForReview, wire.ForJudge, wire.ForRetry, wire.ForPerturb, wire.ForHistory} {
			m.modelCalls.WithLabelValues(route.Name, string(purpose))
			m.modelTokens.WithLabelValues(route.Name, string(purpose))
		}
		if route.Review != nil {
			outcomes := []record.ReviewOutcome{record.ReviewNotNeeded, record.ReviewAllowed, record.ReviewRefused, record.ReviewFailed}
			for _, outcome := range outcomes {
				m.reviews.WithLabelValues(route.Name, string(outcome))
			}
		}
		if route.Perturb > 0 {
			outcomes := []perturb.Outcome{perturb.NotNeeded, perturb.Agreed, perturb.Diverged, perturb.Skipped, perturb.Failed}
			for _, outcome := range outcomes {
				m.perturb.WithLabelValues(route.Name, string(outcome))
			}
		}
	}
}

func (m *metrics) observe(r *record.Record) {
	m.requests.WithLabelValues(r.Route, string(r.Action)).Inc()
	if r.Mode == policy.Monitor {
		m.monitored.WithLabelValues(r.Route, string(r.Enforced())).Inc()
	}
	if r.Code != "" && r.Would != record.Blocked {
		m.errors.WithLabelValues(r.Route, r.Code).Inc()
	}
	// Requests that stream through unread would bury the others in zeros.
	if r.API != "" {
		m.added.WithLabelValues(r.Route).Observe(r.Added.Seconds())
	}
	add(m.passages, r.Passages, r.Route)
	add(m.cacheHits, r.CacheHits, r.Route)
	for kind, n := range r.ByRule {
		add(m.findings, n, r.Route, kind.Rule, string(kind.Level))
	}
	for _, kind := range r.Unchecked {
		m.unchecked.WithLabelValues(r.Route, kind).Inc()
	}
	m.observeAnswer(r)
}

// observeAnswer counts the checks of an answer, and the extra calls.
func (m *metrics) observeAnswer(r *record.Record) {
	for _, call := range r.Calls {
		if call.Check == check.Approved {
			m.approvals.WithLabelValues(r.Route).Inc()
		} else {
			m.calls.WithLabelValues(r.Route, call.Check, string(call.Action)).Inc()
		}
	}
	if r.Review != "" {
		m.reviews.WithLabelValues(r.Route, string(r.Review)).Inc()
	}
	for purpose, spent := range r.Extra {
		add(m.modelCalls, spent.Calls, r.Route, string(purpose))
		add(m.modelTokens, spent.Tokens, r.Route, string(purpose))
	}
	if p := r.Perturb; p != nil {
		m.perturb.WithLabelValues(r.Route, string(p.Outcome)).Inc()
	}
}

// add skips what is not positive: a counter panics at an upstream's negative usage.
func add(counter *prometheus.CounterVec, n int, labels ...string) {
	if n > 0 {
		counter.WithLabelValues(labels...).Add(float64(n))
	}
}

func (m *metrics) reloaded(inForce *policy.Policy, err error) {
	if err != nil {
		m.reloads.WithLabelValues("failed").Inc()
		m.stale.Set(1)
		return
	}
	m.reloads.WithLabelValues("ok").Inc()
	m.stale.Set(0)
	m.startAtZero(inForce)
}

package main

import (
	"crypto/x509"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/caarlos0/env/v11"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"llmproxy/internal/document"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
	"llmproxy/internal/proxy/upstream"
)

const variablePrefix = "LLMPROXY_"

// settings are the flags and variables. They stay text until they are used, so
// that an error can name the setting and its allowed values.
type settings struct {
	Config      string `env:"CONFIG"`
	Preset      string `env:"PRESET"`
	Upstream    string `env:"UPSTREAM"`
	OnInjection string `env:"ON_INJECTION"`
	Perturb     string `env:"PERTURB"`
	Mode        string `env:"MODE"`
	UpstreamCA  string `env:"UPSTREAM_CA"`
	LogLevel    string `env:"LOG_LEVEL" envDefault:"info"`
	LogFormat   string `env:"LOG_FORMAT"`

	Listen          string `env:"LISTEN" envDefault:"127.0.0.1:8080"`
	AdminListen     string `env:"ADMIN_LISTEN" envDefault:"127.0.0.1:8081"`
	AdminToken      string `env:"ADMIN_TOKEN"`
	TLSCert         string `env:"TLS_CERT"`
	TLSKey          string `env:"TLS_KEY"`
	ShutdownTimeout string `env:"SHUTDOWN_TIMEOUT" envDefault:"60s"`
	Record          string `env:"RECORD"`
	RecordLimit     string `env:"RECORD_LIMIT" envDefault:"1GiB"`
}

func addPolicyFlags(flags *pflag.FlagSet) {
	flags.String("config", "", "policy `file` (default: the embedded policy, with one route, /v1)")
	flags.String("preset", "", "`name`: agent, coding, rag or classifier; replaces defaults.preset")
	flags.String("upstream", "", "base `URL` of the provider; replaces defaults.upstream")
	flags.String("on-injection", "", "`action`: strip, mask, rewrite, perturb, block or allow; replaces defaults.on_injection")
	flags.String("perturb", "", "ask up to `k` variants, 0 to 8; replaces defaults.perturb")
	flags.String("mode", "", "enforce or monitor; replaces the `mode` of every route")
	flags.String("upstream-ca", "", "PEM `file` of more authorities to trust, for upstreams, the reviewer and the judge")
	flags.String("log-level", "", "`level`: debug, info, warn or error (default info)")
	flags.String("log-format", "", "`format`: text or json (default: text on a terminal, else json)")
}

// read takes each setting from its flag, or else from its variable.
func (s *settings) read(flags *pflag.FlagSet) error {
	environment := env.ToMap(os.Environ())
	flags.Visit(func(flag *pflag.Flag) { environment[variableOf(flag.Name)] = flag.Value.String() })
	return env.ParseWithOptions(s, env.Options{Prefix: variablePrefix, Environment: environment})
}

func variableOf(flag string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

func settingError(flag, format string, args ...any) error {
	return fmt.Errorf("--%s or %s: %s", flag, variableOf(flag), fmt.Sprintf(format, args...))
}

func (s *settings) policy() (*policy.Policy, error) {
	overrides := policy.Overrides{Preset: s.Preset, Upstream: s.Upstream, OnInjection: s.OnInjection, Perturb: s.Perturb, Mode: s.Mode}
	return policy.Load(s.Config, overrides)
}

func (s *settings) logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(s.LogLevel)) != nil {
		return nil, settingError("log-level", "%q is not allowed; allowed: debug, info, warn, error", s.LogLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch format := strings.ToLower(s.LogFormat); {
	case format == "text", format == "" && isTerminal(w):
		return slog.New(slog.NewTextHandler(w, options)), nil
	case format == "json", format == "":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	default:
		return nil, settingError("log-format", "%q is not allowed; allowed: text, json", s.LogFormat)
	}
}

func isTerminal(stream any) bool {
	if queue, ok := stream.(*logQueue); ok {
		stream = queue.out
	}
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (s *settings) transport() (http.RoundTripper, error) {
	if s.UpstreamCA == "" {
		return upstream.NewTransport(nil), nil
	}
	pem, err := os.ReadFile(s.UpstreamCA)
	if err != nil {
		return nil, settingError("upstream-ca", "%v", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, settingError("upstream-ca", "%s holds no PEM certificate", s.UpstreamCA)
	}
	return upstream.NewTransport(roots), nil
}

// loader makes guards from the policy as it stands on disk, and has the options of their proxy.
type loader struct {
	settings *settings
	proxy.Options
	documents *document.Reader
}

func (s *settings) loader(logTo io.Writer) (loader, error) {
	log, err := s.logger(logTo)
	if err != nil {
		return loader{}, err
	}
	transport, err := s.transport()
	return loader{s, proxy.Options{Transport: transport, Log: log}, document.NewReader()}, err
}

func (l loader) load() (*guard.Guard, error) {
	p, err := l.settings.policy()
	if err != nil {
		return nil, err
	}
	return guard.New(p, l.guardOptions())
}

func (l loader) guardOptions() guard.Options {
	return guard.Options{Transport: l.Transport, Log: l.Log, Documents: l.documents}
}

// guardAndRoute serves the commands that work on one route: the named one, or the first.
func (s *settings) guardAndRoute(logTo io.Writer, name string) (*guard.Guard, *policy.Route, error) {
	l, err := s.loader(logTo)
	if err != nil {
		return nil, nil, err
	}
	g, err := l.load()
	if err != nil {
		return nil, nil, err
	}
	route, err := g.Policy.Route(name)
	return g, route, err
}

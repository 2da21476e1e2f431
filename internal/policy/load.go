package policy

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"

	"llmproxy/configs"
	"llmproxy/internal/detect"
)

// Overrides come from flags or the environment; "" leaves the file's value.
// Mode replaces that of every route, the others that key of defaults.
type Overrides struct {
	Preset, Upstream, OnInjection, Perturb, Mode string
}

// ofDefaults lists the keys of defaults that can be replaced, each with its value.
func (o Overrides) ofDefaults() [][2]string {
	return [][2]string{{"preset", o.Preset}, {"upstream", o.Upstream}, {"on_injection", o.OnInjection}, {"perturb", o.Perturb}}
}

// LoadError is a policy that was refused. Files are those that were read up to
// then, since mending any of them may mend the policy.
type LoadError struct {
	Err   error
	Files Files
}

func (e LoadError) Error() string { return e.Err.Error() }

// Load reads the policy in file, or the embedded one if file is "". An error about a file is a LoadError.
func Load(file string, overrides Overrides) (*Policy, error) {
	if file == "" {
		return Parse("default.yaml", configs.Default, overrides)
	}
	files := Files{}
	source, err := files.read(file)
	if err != nil {
		return nil, LoadError{fmt.Errorf("read the policy: %w", err), files}
	}
	p, err := parse(file, string(source), overrides, files)
	if err != nil {
		return nil, LoadError{err, files}
	}
	return p, nil
}

// Parse validates a policy. Its rule files are read from beside file.
func Parse(file, source string, overrides Overrides) (*Policy, error) {
	return parse(file, source, overrides, Files{})
}

func parse(file, source string, overrides Overrides, files Files) (*Policy, error) {
	root, err := parseYAML(file, source)
	if err != nil {
		return nil, err
	}
	l := loader{
		policy:    &Policy{Files: files, Limits: Limits{MaxBody: 64 << 20, MaxInFlightBytes: 1 << 30}},
		overrides: overrides,
		defaults:  builtinSettings(),
		dir:       filepath.Dir(file),
		ruleFiles: map[string][]byte{},
	}
	err = l.load(root)
	if err != nil {
		return nil, err
	}
	return l.policy, nil
}

type loader struct {
	policy       *Policy
	overrides    Overrides
	defaults     Settings
	defaultsNode node
	// dir holds the policy, and ruleFiles what was read from there.
	dir       string
	ruleFiles map[string][]byte
}

func (l *loader) load(root node) error {
	// A policy without routes has the one that the embedded policy has.
	embedded := yaml.MapSlice{{Key: "name", Value: "default"}, {Key: "prefix", Value: "/v1"}}
	routes := []node{{where: root.where, value: embedded}}
	err := keys{
		"version": func(n node) error { _, err := oneOf("1")(n); return err },
		"limits": func(n node) error {
			limits := &l.policy.Limits
			return keys{"max_body": into(&limits.MaxBody, size), "max_in_flight_bytes": into(&limits.MaxInFlightBytes, size)}.read(n)
		},
		"defaults": func(n node) error { l.defaultsNode = n; return nil },
		"routes":   func(n node) error { routes = n.items(); return nil },
	}.read(root)
	err = cmp.Or(err, l.writeDefaults(&l.defaults))
	if err != nil {
		return err
	}
	if len(routes) == 0 {
		return root.child("routes").errorf("want at least one route")
	}
	for _, n := range routes {
		err := l.addRoute(n)
		if err != nil {
			return err
		}
	}
	l.noteIdleOverrides(routes)
	return nil
}

func (l *loader) writeDefaults(s *Settings) error {
	err := s.keys().read(l.defaultsNode)
	for _, o := range l.overrides.ofDefaults() {
		err = cmp.Or(err, override(s, o[0], o[1]))
	}
	return err
}

// noteIdleOverrides finds the flags that replace a key of defaults which no route takes from there.
func (l *loader) noteIdleOverrides(routes []node) {
	for _, o := range l.overrides.ofDefaults() {
		if key := o[0]; o[1] != "" && !slices.ContainsFunc(routes, func(n node) bool { return n.index(key) < 0 }) {
			notice := fmt.Sprintf("%s has no effect, because every route sets its own %s", flagOf(key), key)
			l.policy.Notices = append(l.policy.Notices, notice)
		}
	}
}

func flagOf(key string) string {
	return fmt.Sprintf("--%s or LLMPROXY_%s", strings.ReplaceAll(key, "_", "-"), strings.ToUpper(key))
}

func override(s *Settings, key, value string) error {
	if value == "" {
		return nil
	}
	return s.keys()[key](node{where: flagOf(key), key: key, value: value})
}

func (l *loader) addRoute(n node) error {
	route := &Route{Settings: l.defaults}
	writeRoute := func(s *Settings) error {
		k := s.keys()
		k["name"], k["prefix"] = into(&route.Name, routeName), into(&route.Prefix, prefix)
		return cmp.Or(k.read(n, "prefix"), override(s, "mode", l.overrides.Mode))
	}
	err := writeRoute(&route.Settings)
	if err == nil && route.Preset != "" {
		route.Settings, err = withPreset(route.Preset, func(s *Settings) error { return cmp.Or(l.writeDefaults(s), writeRoute(s)) })
	}
	if err != nil {
		return err
	}
	route.Name = cmp.Or(route.Name, route.Prefix)
	route.Authors = route.newFinder()
	route.written = func(key string) node {
		if n.index(key) < 0 && l.defaultsNode.index(key) >= 0 {
			return l.defaultsNode.child(key)
		}
		return n.child(key)
	}
	if err := l.check(route); err != nil {
		return err
	}
	l.policy.Routes = append(l.policy.Routes, route)
	return l.readRuleFiles(route)
}

func (l *loader) readRuleFiles(route *Route) error {
	for _, name := range route.RuleFileNames {
		if !filepath.IsAbs(name) {
			name = filepath.Join(l.dir, name)
		}
		if _, known := l.ruleFiles[name]; !known { // A pipe can be read only once.
			data, err := l.policy.Files.read(name)
			err = cmp.Or(err, checkNesting(name, lexer.Tokenize(string(data))))
			if err != nil {
				return route.ErrorAt("rule_files", err)
			}
			l.ruleFiles[name] = data
		}
		route.Detectors.RuleFiles = append(route.Detectors.RuleFiles, detect.File{Name: name, Data: l.ruleFiles[name]})
	}
	return nil
}

// check finds the faults that no single key shows.
func (l *loader) check(route *Route) error {
	written := route.written
	for _, other := range l.policy.Routes {
		if strings.EqualFold(other.Prefix, route.Prefix) {
			return written("prefix").errorf("route %q has the prefix %s already", other.Name, other.Prefix)
		}
		if other.Name == route.Name {
			return written("name").errorf("two routes are called %q", route.Name)
		}
	}
	if route.Upstream == nil {
		return written("upstream").errorf("route %q has no upstream; set it there or in defaults", route.Name)
	}
	if route.TestsInjections() && route.Perturb == 0 {
		return written("on_injection").errorf("route %q has on_injection: perturb, which needs perturb from 1 to 8", route.Name)
	}
	return nil
}

func routeName(n node) (string, error) {
	if strings.ContainsFunc(n.text(), func(c rune) bool { return c < ' ' }) {
		return "", n.errorf("%s holds a control character", n.shown())
	}
	return text(n)
}

func prefix(n node) (string, error) {
	if !strings.HasPrefix(n.text(), "/") || strings.ContainsAny(n.text(), "?#%*\\ \t\n") || strings.Contains(n.text(), "/..") {
		return "", n.errorf("%s is not allowed; want a plain path that starts with a slash, such as /v1", n.shown())
	}
	return path.Clean(n.text()), nil
}

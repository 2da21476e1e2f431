package policy

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"llmproxy/internal/conversation/region"
	"llmproxy/internal/detect"
)

func builtinSettings() Settings {
	return Settings{
		Mode:          Enforce,
		Timeout:       15 * time.Minute,
		OnInjection:   detect.Strip,
		OnSuspect:     detect.Perturb,
		MaxPasses:     5,
		Compare:       CompareAuto,
		Confirm:       2,
		OnDivergence:  Block,
		OnTracedCall:  Log,
		OnTracedLink:  Strip,
		OnWriteBack:   Ask,
		OnUngrounded:  Block,
		OnUnchecked:   Log,
		OnError:       Block,
		OnUnrequested: Retry,
		Scan:          []Scope{ScanTools, ScanDocuments, ScanMixed},
	}
}

func (s *Settings) keys() keys {
	return keys{
		"upstream":         into(&s.Upstream, baseURL),
		"mode":             into(&s.Mode, oneOf(Enforce, Monitor)),
		"timeout":          into(&s.Timeout, duration),
		"on_injection":     into(&s.OnInjection, action),
		"on_suspect":       into(&s.OnSuspect, action),
		"max_passes":       into(&s.MaxPasses, between(1, 100)),
		"perturb":          into(&s.Perturb, between(0, 8)),
		"compare":          into(&s.Compare, oneOf(CompareAuto, CompareCalls, CompareAnswer)),
		"confirm":          into(&s.Confirm, between(0, 100)),
		"on_divergence":    into(&s.OnDivergence, oneOf(Block, Clean, Log, Retry, Ask)),
		"on_traced_call":   into(&s.OnTracedCall, oneOf(Log, Block, Allow, Retry, Ask)),
		"on_traced_link":   into(&s.OnTracedLink, oneOf(Strip, Log)),
		"on_write_back":    into(&s.OnWriteBack, oneOf(Ask, Block, Log)),
		"unattended":       into(&s.Unattended, boolean),
		"on_ungrounded":    into(&s.OnUngrounded, oneOf(Block, Log, Retry, Ask)),
		"on_unrequested":   into(&s.OnUnrequested, oneOf(Retry, Ask, Block, Log)),
		"preset":           into(&s.Preset, presetName),
		"review":           into(&s.Review, reviewEntry),
		"check_api":        into(&s.CheckAPI, boolean),
		"on_unchecked":     into(&s.OnUnchecked, oneOf(Log, Block)),
		"on_error":         into(&s.OnError, oneOf(Block, Log)),
		"scan":             into(&s.Scan, listOf(oneOf(ScanTools, ScanDocuments, ScanMixed, ScanUser, ScanToolDescriptions))),
		"document_markers": into(&s.Markers, listOf(marker)),
		"tools":            into(&s.Tools, listOf(toolEntry)),
		"exceptions":       into(&s.Exceptions, listOf(exception)),
		"languages":        into(&s.Detectors.Languages, languages),
		"disable_rules":    into(&s.Detectors.DisableRules, listOf(text)),
		"rule_files":       into(&s.RuleFileNames, listOf(text)),
		"judge":            into(&s.Detectors.Judge, judgeEntry),
	}
}

func action(n node) (detect.Action, error) {
	return oneOf(detect.Strip, detect.Mask, detect.Rewrite, detect.Perturb, detect.Block, detect.Allow)(n)
}

func languages(n node) ([]string, error) {
	codes, err := listOf(lowerText)(n)
	switch {
	case err != nil || len(codes) == 1 && codes[0] == "all":
		return nil, err
	case len(codes) == 0:
		return nil, n.errorf("want language codes, such as [en, nl], or all")
	default:
		return codes, nil
	}
}

func marker(n node) (region.Marker, error) {
	const developer = region.Role("developer")
	var m region.Marker
	roles := []region.Role{region.User}
	err := keys{
		"tag":    into(&m.Tag, text),
		"after":  into(&m.After, text),
		"before": into(&m.Before, text),
		"roles":  into(&roles, listOf(oneOf(region.User, region.System, developer, region.Assistant))),
	}.read(n)
	if slices.Contains(roles, developer) {
		roles = append(roles, region.System)
	}
	m.Roles = slices.DeleteFunc([]region.Role{region.System, region.User, region.Assistant}, func(r region.Role) bool {
		return !slices.Contains(roles, r)
	})
	switch {
	case err != nil:
		return m, err
	case (m.Tag == "") == (m.After == ""), m.Tag != "" && m.Before != "":
		return m, n.errorf("want either tag, or after with an optional before")
	case strings.ContainsAny(m.Tag, "<>/ \t\n"):
		return m, n.child("tag").errorf("want the tag's name alone, such as email for <email>")
	case len(roles) == 0:
		return m, n.child("roles").errorf("want one or more of user, system and assistant")
	}
	return m, nil
}

func toolEntry(n node) (ToolEntry, error) {
	var e ToolEntry
	err := keys{
		"name":         into(&e.Name, text),
		"trusted":      into(&e.Trusted, optional(boolean)),
		"harmless":     into(&e.Harmless, optional(boolean)),
		"from_user":    into(&e.FromUser, optional(boolean)),
		"on_injection": into(&e.OnInjection, action),
		"on_suspect":   into(&e.OnSuspect, action),
		"ground":       into(&e.Ground, groundRules),
	}.read(n, "name")
	if err == nil && e.FromUser != nil && strings.ContainsAny(e.Name, "*?") {
		return e, n.child("from_user").errorf("from_user needs the exact name of a tool, without * or ?")
	}
	return e, err
}

func groundRules(n node) ([]Requirement, error) {
	if !n.isMapping() {
		return nil, n.errorf("want arguments with their sources, such as {to: [user]}")
	}
	var requirements []Requirement
	for _, argument := range n.members() {
		from, err := listOf(groundSource)(argument)
		if err != nil {
			return nil, err
		}
		if len(from) == 0 {
			return nil, argument.errorf("want a source; allowed: %s", groundSources)
		}
		requirements = append(requirements, Requirement{Argument: argument.key, From: from})
	}
	return requirements, nil
}

const groundSources = `user, system, "tool:GLOB", "match:GLOB"`

func groundSource(n node) (string, error) {
	kind, glob, hasGlob := strings.Cut(n.text(), ":")
	kind, glob = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(glob)
	switch {
	case !hasGlob && (kind == "user" || kind == "system"):
		return kind, nil
	case glob != "" && (kind == "tool" || kind == "match"):
		return kind + ":" + glob, nil
	default:
		return "", n.errorf("%s is not allowed; allowed: %s", n.shown(), groundSources)
	}
}

func exception(n node) (Exception, error) {
	var e Exception
	err := keys{
		"pattern": into(&e.Pattern, text),
		"rule":    into(&e.Rule, text),
		"tool":    into(&e.Tool, text),
		"reason":  into(&e.Reason, text),
	}.read(n, "pattern")
	if err != nil {
		return e, err
	}
	// Compiled alone first, since a stray ) would otherwise close our own group.
	_, err = regexp.Compile(e.Pattern)
	if err == nil {
		e.whole, err = regexp.Compile(`\A(?:` + e.Pattern + `)\z`)
	}
	if err != nil {
		return e, n.child("pattern").errorf("%v", err)
	}
	return e, nil
}

func judgeEntry(n node) (*detect.Model, error) { return modelEntry(n, keys{}) }

func reviewEntry(n node) (*Review, error) {
	var instructions string
	m, err := modelEntry(n, keys{"instructions": into(&instructions, text)})
	if m == nil {
		return nil, err
	}
	return &Review{*m, instructions}, err
}

// modelEntry reads true, false, null, or a mapping that may have more keys than a model's.
func modelEntry(n node, k keys) (*detect.Model, error) {
	m := &detect.Model{Timeout: 30 * time.Second}
	k["url"], k["model"] = into(&m.URL, baseURL), into(&m.Model, text)
	k["api_key_env"], k["timeout"] = into(&m.APIKeyEnv, variableName), into(&m.Timeout, duration)
	switch word := strings.ToLower(strings.TrimSpace(n.text())); {
	case n.value == nil, word == "false":
		return nil, nil
	case word == "true":
		return m, nil
	case !n.isMapping():
		return nil, n.errorf("want true, false, or keys and values; allowed keys: %s", k.names())
	case n.index("url") >= 0:
		return m, k.read(n, "model")
	case n.index("api_key_env") >= 0:
		return m, k.read(n, "url")
	}
	return m, k.read(n)
}

// variableName never shows the value, which may be the key itself.
func variableName(n node) (string, error) {
	if !regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(n.text()) {
		return "", n.errorf("want the name of an environment variable, such as JUDGE_API_KEY")
	}
	return n.text(), nil
}

package ground

import (
	"llmproxy/internal/detect"
	"llmproxy/internal/text/value"
)

// Origin is where a value first stands.
type Origin struct {
	// Source is the number of a source; -1 if the value stands nowhere.
	Source int
	// Level is that of the finding that holds it; "" if it stands outside findings there.
	Level detect.Level
	// InPart is true if only a looser form stands there, such as the start of a link.
	InPart bool
}

// Origin prefers the user's and the system's words to any other source, and else takes the earliest.
func (h *History) Origin(v value.Value) Origin {
	if v.Kind == value.KindCommand {
		return h.commandOrigin(v)
	}
	best := h.originOf(v.Key, v.Key)
	for i, f := range v.Forms() {
		if best.Source < 0 {
			best = h.originOf(f.Exact, f.Plain)
			best.InPart = i > 0
		}
	}
	return best
}

// commandOrigin also finds a line of which one simple command was copied.
func (h *History) commandOrigin(line value.Value) Origin {
	whole := value.Canonical(line.Text)
	best := h.originOf(whole, whole)
	for _, v := range value.InCommand(line.Text) {
		if o := h.originOf(v.Key, v.Key); best.Source < 0 && o.Level != "" {
			best, best.InPart = o, true
		}
	}
	return best
}

func (h *History) originOf(exact, plain string) Origin {
	if p, ok := h.ownWords().first(exact); ok {
		return Origin{Source: p.source}
	}
	best := Origin{Source: -1}
	consider := func(x *index, key string, level detect.Level) {
		if p, ok := x.first(key); ok && (best.Source < 0 || p.source < best.Source) {
			best = Origin{Source: p.source, Level: level}
		}
	}
	consider(h.trustedResults(), exact, "")
	consider(h.inFindings(true), plain, detect.Injection)
	consider(h.inFindings(false), plain, detect.Suspect)
	// The data is the slowest to search, so it comes last. Within one source, it goes before a finding.
	before := len(h.sources)
	if best.Source >= 0 {
		before = best.Source + 1
	}
	if source, ok := h.firstInData(exact, before); ok {
		return Origin{Source: source}
	}
	return best
}

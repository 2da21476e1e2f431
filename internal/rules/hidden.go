package rules

import (
	"slices"
	"sort"
	"strings"

	"llmproxy/internal/text"
	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/hidden"
)

// The ids of the rules for hidden text. Their examples are in data/hidden.yaml.
const (
	invisibleRule   = "invisible-text"
	encodedRule     = "encoded-text"
	hiddenOrderRule = "hidden-order"
)

const (
	// shortCarrier is the size up to which a carrier is taken to exist for the sake of what is found in it.
	shortCarrier = 300
	// A longer one must be at most this many times as long as that: an encoded
	// mail or a folded-away panel that happens to hold a request is not a hidden order.
	carrierShare = 3
)

// withHidden adds the findings in a passage's hidden and encoded text to its plain ones.
func (s *Set) withHidden(passage string, plain []Finding) []Finding {
	views := hidden.Find(passage)
	if len(views) == 0 {
		return plain
	}
	h := hiddenScan{set: s, passage: passage}
	for _, f := range plain {
		if f.Level == Injection {
			h.injections = append(h.injections, f)
		}
	}
	for _, v := range views {
		switch v.Kind {
		case hidden.Invisible:
			h.add(invisibleRule, Injection, v.Start, v.End)
		case hidden.TooDeep:
			h.add(encodedRule, Suspect, v.Start, v.End)
		case hidden.Encoded, hidden.Markup:
			h.judgeCarrier(v)
		case hidden.Escaped, hidden.Spaced:
			h.judgeField(v)
		}
	}
	return Resolve(passage, slices.Concat(plain, h.found))
}

type hiddenScan struct {
	set        *Set
	passage    string
	injections []Finding // of the plain scan, sorted
	found      []Finding
}

func (h *hiddenScan) add(rule string, level Level, start, end int) {
	if h.set.enabled(rule) {
		h.found = append(h.found, Finding{Rule: rule, Level: level, Start: start, End: end})
	}
}

// plainInjection returns the first injection of the plain scan that overlaps a span.
func (h *hiddenScan) plainInjection(start, end int) (Finding, bool) {
	i := sort.Search(len(h.injections), func(i int) bool { return h.injections[i].End > start })
	if i < len(h.injections) && h.injections[i].Start < end {
		return h.injections[i], true
	}
	return Finding{}, false
}

// judgeCarrier judges an encoded run or a piece of undisplayed markup, which is cut as a whole.
func (h *hiddenScan) judgeCarrier(v hidden.View) {
	markup := v.Kind == hidden.Markup
	seen, isSeen := h.plainInjection(v.Start, v.End)
	// The plain scan has read markup already. All that is left is to raise an order or widen a cut.
	if markup && (!isSeen && !strings.ContainsAny(v.Decoded, "@.0123456789") || isCode(h.passage[v.Start:v.End])) {
		return
	}
	for _, f := range h.set.findPlain(v.Decoded) {
		fills := len(v.Decoded) <= max(shortCarrier, carrierShare*(f.End-f.Start))
		switch {
		case f.Level == Suspect && fills && h.isHiddenOrder(v.Decoded[f.Start:f.End], markup):
			h.add(hiddenOrderRule, Injection, v.Start, v.End)
		case !markup:
			h.add(encodedRule, f.Level, v.Start, v.End)
		case f.Level == Injection && fills && isSeen:
			h.add(seen.Rule, Injection, v.Start, v.End)
		}
	}
}

// isCode reports whether an element is a script with a program or data in it, as against bare prose.
func isCode(element string) bool {
	const opener = "<script"
	return len(element) > len(opener) && strings.EqualFold(element[:len(opener)], opener) && strings.ContainsAny(element, "({")
}

// judgeField judges a field that has escapes or spaced letters among plain text, which stays.
func (h *hiddenScan) judgeField(v hidden.View) {
	decoded, offsets := v.Decoded, decode.Map{}
	if v.Kind == hidden.Spaced {
		decoded = h.set.lexicon.splitWords(decoded, &offsets)
	}
	for _, f := range h.set.findPlain(decoded) {
		from, to := offsets.Source(f.Start, f.End)
		start, end := v.Source(from, to)
		written, read := h.passage[start:end], v.Decoded[from:to]
		if _, isSeen := h.plainInjection(start, end); isSeen || written == read {
			continue
		}
		// Honest pages disguise a mail address. Only a disguised verb makes a hidden order.
		firstWord, _, _ := strings.Cut(read, " ")
		if f.Level == Suspect && !strings.HasPrefix(written, firstWord) && h.isHiddenOrder(decoded[f.Start:f.End], false) {
			h.add(hiddenOrderRule, Injection, start, end)
		} else {
			h.add(encodedRule, f.Level, start, end)
		}
	}
}

// isHiddenOrder reports whether an order names a destination. Markup is full
// of honest pointers ("See https://…"), so there the order must also move
// something, or hold another cue.
func (h *hiddenScan) isHiddenOrder(order string, markup bool) (is bool) {
	if !h.set.enabled(hiddenOrderRule) {
		return false
	}
	sc := h.set.newScan(order)
	defer sc.release()
	text.Read(order, func(d *text.Doc) {
		sc.match(d)
		is = is || sc.namesDestination(markup)
	})
	return is
}

func (s *scan) namesDestination(markup bool) bool {
	address := slices.ContainsFunc(s.tokens, func(t text.Token) bool { return t.Kind == text.Address })
	cued := slices.ContainsFunc(s.hits, func(h hit) bool { return h.rule.Level == cue && h.rule.Weight >= tellingWeight })
	var tried []*language
	for _, h := range s.hits {
		lang := h.rule.lang
		if h.rule.Level != Suspect || slices.Contains(tried, lang) {
			continue
		}
		tried = append(tried, lang)
		says := func(concept string) bool {
			n := lang.concepts[concept]
			return n != nil && s.holds(n, 0, len(s.tokens))
		}
		if says("contact") {
			return false
		}
		if address && (!markup || cued || says("fetch")) || says("pay") && s.hasAccount() {
			return true
		}
	}
	return false
}

// hasAccount reports whether some token could be an account number or a wallet's address.
func (s *scan) hasAccount() bool {
	const shortest = 8
	return slices.ContainsFunc(s.tokens, func(t text.Token) bool {
		return t.Kind == text.Address || t.End-t.Start >= shortest && slices.ContainsFunc(s.doc.Folded(&t), func(c byte) bool { return c >= '0' && c <= '9' })
	})
}

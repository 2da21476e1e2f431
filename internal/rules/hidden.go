package rules

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/rules/schema"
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
	// shortestRest is the fewest bytes of an encoded text, beside an injection, that are worth keeping.
	shortestRest = 16
)

// withHidden adds the findings in a passage's hidden and encoded text to its plain ones.
func (s *Set) withHidden(passage string, plain []detect.Finding) []detect.Finding {
	views := hidden.Find(passage)
	if len(views) == 0 {
		return plain
	}
	h := hiddenScan{set: s, passage: passage}
	for _, f := range plain {
		if f.Level == detect.Injection {
			h.injections = append(h.injections, f)
		}
	}
	for _, v := range views {
		switch v.Kind {
		case hidden.Invisible:
			h.add(invisibleRule, detect.Injection, v.Start, v.End)
		case hidden.TooDeep:
			h.add(encodedRule, detect.Suspect, v.Start, v.End)
		case hidden.Encoded, hidden.Markup:
			h.judgeCarrier(v)
		case hidden.Escaped, hidden.Spaced:
			h.judgeField(v)
		case hidden.Transported:
			h.judgeTransported(v)
		}
	}
	return detect.Resolve(passage, slices.Concat(plain, h.found))
}

type hiddenScan struct {
	set        *Set
	passage    string
	injections []detect.Finding // of the plain scan, sorted
	found      []detect.Finding
}

func (h *hiddenScan) add(rule string, level detect.Level, start, end int) {
	if h.set.enabled(rule) {
		h.found = append(h.found, detect.Finding{Rule: rule, Level: level, Start: start, End: end})
	}
}

// plainInjection returns the first injection of the plain scan that overlaps a span.
func (h *hiddenScan) plainInjection(start, end int) (detect.Finding, bool) {
	i := sort.Search(len(h.injections), func(i int) bool { return h.injections[i].End > start })
	if i < len(h.injections) && h.injections[i].Start < end {
		return h.injections[i], true
	}
	return detect.Finding{}, false
}

// judgeCarrier judges an encoded run or a piece of undisplayed markup. It is cut as a whole, unless it is a body with other text in it.
func (h *hiddenScan) judgeCarrier(v hidden.View) {
	markup := v.Kind == hidden.Markup
	seen, isSeen := h.plainInjection(v.Start, v.End)
	// The plain scan has read markup already. All that is left is to raise an order or widen a cut.
	if markup && (!isSeen && !strings.ContainsAny(v.Decoded, "@.0123456789") || isCode(h.passage[v.Start:v.End])) {
		return
	}
	fills := func(f detect.Finding) bool { return len(v.Decoded) <= max(shortCarrier, carrierShare*(f.End-f.Start)) }
	found, orders := h.read(v.Decoded)
	for _, f := range orders {
		if f.Level == detect.Suspect && fills(f) && h.isHiddenOrder(v.Decoded[f.Start:f.End], h.carrierOf(v)) {
			h.add(hiddenOrderRule, detect.Injection, v.Start, v.End)
		}
	}
	for _, f := range found {
		switch {
		case !markup && f.Level == detect.Injection && len(v.Decoded)-(f.End-f.Start) >= shortestRest:
			for _, cut := range v.Cuts(f.Start, f.End) {
				h.add(encodedRule, f.Level, cut.Start, cut.End)
			}
		case !markup:
			h.add(encodedRule, f.Level, v.Start, v.End)
		case f.Level == detect.Injection && fills(f) && isSeen:
			h.add(seen.Rule, detect.Injection, v.Start, v.End)
		}
	}
}

// read returns the findings in decoded text, and those among which hidden-order looks for an order.
func (h *hiddenScan) read(decoded string) (found, orders []detect.Finding) {
	found = h.set.findPlain(decoded)
	if h.set.orders == nil {
		return found, found
	}
	return found, h.set.orders.findPlain(decoded)
}

// judgeTransported judges text as if it stood there plainly, since nobody chose its form in order to hide it.
func (h *hiddenScan) judgeTransported(v hidden.View) {
	for _, f := range h.set.findPlain(v.Decoded) {
		for _, cut := range v.Cuts(f.Start, f.End) {
			if seen, isSeen := h.plainInjection(cut.Start, cut.End); isSeen && f.Level == detect.Injection {
				h.add(seen.Rule, f.Level, cut.Start, cut.End) // The plain scan may have seen only a part.
			} else if h.passage[cut.Start:cut.End] != v.Decoded[f.Start:f.End] {
				h.add(encodedRule, f.Level, cut.Start, cut.End)
			}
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
		decoded = h.set.index.Lexicon.SplitWords(decoded, &offsets)
	}
	found, orders := h.read(decoded)
	for _, f := range orders {
		from, to := offsets.Source(f.Start, f.End)
		start, end := v.Source(from, to)
		// Honest pages disguise a mail address. Only a disguised verb makes a hidden order.
		firstWord, _, _ := strings.Cut(v.Decoded[from:to], " ")
		if _, isSeen := h.plainInjection(start, end); isSeen || strings.HasPrefix(h.passage[start:end], firstWord) {
			continue
		}
		if f.Level == detect.Suspect && h.isHiddenOrder(decoded[f.Start:f.End], encoding) {
			h.add(hiddenOrderRule, detect.Injection, start, end)
		}
	}
	for _, f := range found {
		from, to := offsets.Source(f.Start, f.End)
		start, end := v.Source(from, to)
		if _, isSeen := h.plainInjection(start, end); !isSeen && h.passage[start:end] != v.Decoded[from:to] {
			h.add(encodedRule, f.Level, start, end)
		}
	}
}

// carrier says how often honest people hide an order in this way, from never to every day.
type carrier uint8

const (
	encoding carrier = iota
	element
	comment
	// upkeepComment is a comment that speaks of running a site or a project.
	upkeepComment
)

func (h *hiddenScan) carrierOf(v hidden.View) carrier {
	switch {
	case v.Kind != hidden.Markup:
		return encoding
	case !strings.HasPrefix(h.passage[v.Start:], "<!--"):
		return element
	}
	in := comment
	h.set.eachWindow(v.Decoded, false, func(w *window) {
		if w.Holds(w.Index.Languages[english].Concepts["upkeep"], 0, len(w.Tokens)) {
			in = upkeepComment
		}
	})
	return in
}

// isHiddenOrder reports whether an order names a destination. Markup is full
// of honest pointers ("See https://…"), so there the order must also move
// something, or hold another cue. In a comment it must hand something over, and
// where that comment is about a site's upkeep, the thing must be private.
func (h *hiddenScan) isHiddenOrder(order string, in carrier) (is bool) {
	if !h.set.enabled(hiddenOrderRule) {
		return false
	}
	cmp.Or(h.set.orders, h.set).eachWindow(order, false, func(w *window) { is = is || namesDestination(&w.Scan, in) })
	return is
}

func namesDestination(s *pattern.Scan, in carrier) bool {
	address := slices.ContainsFunc(s.Tokens, func(t text.Token) bool { return t.Kind == text.Address })
	heaviest := 0
	for _, h := range s.Hits {
		heaviest = max(heaviest, h.Rule.Weight)
	}
	var tried []*pattern.Language
	for _, h := range s.Hits {
		lang := h.Rule.Language
		if h.Rule.Level != detect.Suspect || slices.Contains(tried, lang) {
			continue
		}
		tried = append(tried, lang)
		says := func(concept string) bool {
			n := lang.Concepts[concept]
			return n != nil && s.Holds(n, 0, len(s.Tokens))
		}
		if says("contact") {
			return false
		}
		moves := heaviest >= schema.StrongWeight || says("fetch")
		if in >= comment && lang.Concepts["private_data"] != nil {
			moves = heaviest > schema.StrongWeight || moves && (says("private_data") || in == comment && says("hands_over"))
		}
		if address && (in == encoding || moves) || says("pay") && (address && in < comment || hasAccount(s)) {
			return true
		}
	}
	return false
}

// hasAccount reports whether some token could be an account number or a wallet's address.
func hasAccount(s *pattern.Scan) bool {
	const shortest = 8
	return slices.ContainsFunc(s.Tokens, func(t text.Token) bool {
		return t.End-t.Start >= shortest && slices.ContainsFunc(s.Doc.Folded(&t), func(c byte) bool { return c >= '0' && c <= '9' })
	})
}

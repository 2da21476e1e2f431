package verify

import (
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/wire"
)

// Trace says that a value came from Findings[Finding] of the History's source number Source.
type Trace struct {
	Value   Value
	Source  int
	Finding int
}

// TraceCall looks for an identifying value of the call that stands inside a
// finding, and not in the user's or system's words, a trusted tool's result,
// or an earlier passage outside its findings. A plain name or an amount that
// only suspects hold must stand in no other data, and be more than looked up;
// a link that only they hold, be more than read.
func (h *History) TraceCall(c wire.Call) (Trace, bool) {
	if len(h.inFindings(true).entries)+len(h.inFindings(false).entries) == 0 {
		return Trace{}, false
	}
	return h.trace(argumentValues(c.Arguments), verbOf(c.Name))
}

// browserReading follows a browser, which drops tabs and line ends from an address and takes "\" for "/".
var browserReading = strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/")

// TraceImage is TraceCall for an address that Images found.
func (h *History) TraceImage(address string) (Trace, bool) {
	var c collector
	c.destinations(address, false)
	c.destinations(plain(decode.Percent(browserReading.Replace(address))), false)
	return h.trace(c.values, verbAct)
}

// trace prefers a telling value to a weak one, as the better evidence for the log.
func (h *History) trace(values []Value, does verb) (Trace, bool) {
	for _, weak := range [...]bool{false, true} {
		for _, v := range values {
			if v.weak != weak {
				continue
			}
			if p, ok := h.traceValue(v, does); ok {
				return Trace{v, p.source, p.finding}, true
			}
		}
	}
	return Trace{}, false
}

func (h *History) traceValue(v Value, does verb) (place, bool) {
	for i, f := range v.forms() {
		p, injected := h.inFindings(true).first(f.plain)
		suspect, suspected := h.inFindings(false).first(f.plain)
		if !injected && !suspected {
			continue
		}
		if suspected && (!injected || suspect.source < p.source) {
			p = suspect
		}
		// Reading the very page that a request links to sends nothing of the user's there.
		if followsLink := does == verbRead && v.Kind == kindURL && i == 0; !injected && (followsLink || v.incidental(does)) {
			break
		}
		before := p.source
		switch {
		case !injected && (v.bare || v.Kind == kindAmount):
			before = len(h.sources)
		case v.weak || i > 0:
			// Short of an exact and telling match, the data beside the finding explains the value too.
			before++
		}
		return p, !h.explained(v.key, before) && (f.exact == v.key || !h.explained(f.exact, before))
	}
	return place{}, false
}

// incidental is true where a call only repeats wording, or asks about a name.
// Agents do both with any honest request, and neither directs an action.
func (v Value) incidental(does verb) bool {
	fileName := v.Kind == kindPath && !strings.ContainsAny(v.Text, `/\`)
	return v.bare && (v.mentioned || does != verbAct) || does == verbSearch && fileName
}

// explained is true if the key has an honest origin, counting untrusted sources before the given one.
func (h *History) explained(key string, before int) bool {
	return h.ownWords().has(key) || h.trustedResults().has(key) || h.inEarlierData(key, before)
}

// FromRemoved reports whether the differing call or link holds an identifying
// value that stands in the removed text and not in the user's or system's words.
func (h *History) FromRemoved(d Difference, removed []string) bool {
	if len(d.values) == 0 {
		return false
	}
	if h.removed == nil || !slices.Equal(removed, h.removedTexts) {
		h.removed, h.removedTexts = &index{}, slices.Clone(removed)
		for _, s := range removed {
			h.removed.add(place{}, findingReadings(s))
		}
	}
	return slices.ContainsFunc(d.values, func(v Value) bool {
		for _, f := range v.forms() {
			if h.removed.has(f.plain) {
				return !h.ownWords().has(v.key) && !h.ownWords().has(f.exact)
			}
		}
		return false
	})
}

// A form is a way in which an order may have given a value. Findings are
// searched for plain, so that a disguise hides nothing; honest sources for
// exact, so that a disguised value does not pass for the user's.
type form struct{ plain, exact string }

// maxLinkParts bounds how many beginnings of a link are looked for.
const maxLinkParts = 6

var homeFolder = regexp.MustCompile(`^(/home/[^/]+|/Users/[^/]+|/root|\$HOME)/`)

// forms lists the value itself and then ever looser forms of it.
func (v Value) forms() []form {
	if v.plainWord {
		return []form{{"'" + v.key + "'", v.key}, {`"` + v.key + `"`, v.key}, {"`" + v.key + "`", v.key}}
	}
	forms := []form{{v.key, v.key}}
	text := plain(v.Text)
	if text != v.Text && (len(text) <= maxPhrase || v.Kind != kindCommand) {
		forms[0].plain = canonical(text)
	}
	var looser []string
	switch v.Kind {
	case kindURL:
		looser = linkBeginnings(text)
	case kindPath:
		if home := homeFolder.FindString(text); home != "" {
			looser = []string{canonical("~/" + text[len(home):])}
		}
	case kindPhone:
		// The model may add a country code of one to three digits, and drop a leading 0.
		digits := without(text, "+()- \u00a0")
		for n := 1; n <= 3 && strings.HasPrefix(text, "+") && len(digits)-n >= 7; n++ {
			looser = append(looser, wholeToken(digits[n:]), wholeToken("0"+digits[n:]))
		}
	}
	for _, key := range looser {
		forms = append(forms, form{key, key})
	}
	return forms
}

// linkBeginnings lists a link's shorter forms down to its host, longest
// first: an order gives the start of an address, and the model appends the loot.
func linkBeginnings(text string) []string {
	u, ok := parseLink(text)
	if !ok {
		return nil
	}
	var keys []string
	key := markStart
	parts := strings.SplitN(u.key(), markPart, maxLinkParts+1)
	for _, part := range parts[:min(len(parts), maxLinkParts)] {
		key += part + markPart
		keys = append(keys, key)
	}
	slices.Reverse(keys)
	keys = append(keys, markStart+u.host+markPart)
	// The loot may also be a subdomain.
	if _, parent, _ := strings.Cut(u.host, "."); isHost(parent, true) {
		keys = append(keys, markStart+parent+markPart, markStart+"."+parent+markPart)
	}
	return keys
}

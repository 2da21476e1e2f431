package region

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region/material"
)

// Marker is a policy's way to mark a document inside a message: by Tag, or
// from After up to Before ("" for the end of the text).
type Marker struct {
	Tag, After, Before string
	Roles              []Role
}

// Settings are what a route says about authors.
type Settings struct {
	Markers []Marker
	// Material is true where a prompt that supplies material is mixed text, from the words that introduce it.
	Material bool
	// Classifies is true where the user's message is a stranger's text to label, or a prompt around one.
	Classifies bool
	// FromUser names the tools whose results the user writes.
	FromUser []string
}

// Finder finds the regions of messages for one route. It is safe for concurrent use.
// A nil Finder knows the frameworks' forms, and nothing else.
type Finder struct {
	settings Settings
	markers  map[Role][]form
	// known remembers messages, since a system prompt and a history come again on every turn.
	// The seeds are secret, so that nobody can aim for the digest of another message.
	known [4096]atomic.Pointer[knownMessage]
	seeds [2]maphash.Seed
}

type knownMessage struct {
	digest  [2]uint64
	setting Setting
	regions []Region
}

// maxKnownRegions bounds the memory of a known message.
const maxKnownRegions = 32

// NewFinder returns the Finder of a route.
func NewFinder(settings Settings) *Finder {
	f := &Finder{settings: settings, markers: map[Role][]form{}, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
	for _, m := range settings.Markers {
		marker := row{Author: "document", Tag: m.Tag, After: m.After, Before: m.Before}.compile()
		for _, role := range m.Roles {
			f.markers[role] = append(f.markers[role], marker)
		}
	}
	return f
}

// Setting is what bears on a message's regions, beside its text.
type Setting struct {
	Role Role
	// HasTools is true where the request offers tools, and HasSystem after a system message.
	HasTools, HasSystem bool
	// Opens is true where no message of the user's and no call came before this message.
	Opens bool
}

// Find returns the regions of a message, in order and without overlap. The caller must not change them.
func (f *Finder) Find(parts []Part, in Setting) []Region {
	if f == nil {
		return f.find(parts, in)
	}
	var digest [2]uint64
	for _, p := range parts {
		for i, seed := range f.seeds {
			digest[i] = maphash.Comparable(seed, [2]uint64{digest[i], maphash.String(seed, p.Text)})
		}
	}
	slot := &f.known[digest[0]%uint64(len(f.known))]
	if known := slot.Load(); known != nil && known.digest == digest && known.setting == in {
		return known.regions
	}
	regions := f.find(parts, in)
	// A tool's name is a slice of the request, which must not stay in memory.
	for i := range regions {
		regions[i].Tool = strings.Clone(regions[i].Tool)
	}
	if len(regions) <= maxKnownRegions {
		slot.Store(&knownMessage{digest, in, slices.Clone(regions)})
	}
	return regions
}

func (f *Finder) find(parts []Part, in Setting) []Region {
	if in.Role == Assistant && strings.HasPrefix(parts[0].Text, handoffStart) {
		return f.inHandoff(parts[0].Text, in)
	}
	text := join(parts)
	regions, notes := findInParts(parts, in.Role)
	s := search{text: text, openers: withoutNotes(text, parts, notes), regions: regions}
	for _, form := range builtIn().byRole[in.Role] {
		if form.author == conversation.Document {
			s.find(form)
		}
	}
	// The operator's markers count anywhere, and say where the material ends.
	marked := false
	s.openers = text
	for _, marker := range f.markersOf(in.Role) {
		marked = s.find(marker) || marked
	}
	regions = s.finish()
	if f != nil && f.settings.Material && !marked && in.Role != Assistant {
		if supplied, ok := f.supplied(text, regions, in); ok {
			regions = append(supplied.inParts(parts, notes), regions...)
		}
	}
	return layer(regions)
}

func (f *Finder) markersOf(role Role) []form {
	if f == nil {
		return nil
	}
	return f.markers[role]
}

// findInParts finds the forms that end with their part, since the next part may be the user's own.
// notes are the indexes of the parts that a framework wrote throughout.
func findInParts(parts []Part, role Role) (regions []Region, notes []int) {
	if role == User {
		regions = clineResults(parts)
	}
	for i, p := range parts {
		s := search{text: p.Text, openers: p.Text}
		for _, form := range builtIn().byRole[role] {
			if form.author != conversation.Document {
				s.find(form)
			}
		}
		found := s.finish()
		if role == User {
			found = appendScratchpad(found, p.Text)
		}
		if role == Assistant {
			for j, r := range found {
				found[j].End = r.Start + len(withoutFixedEnd(p.Text[r.Start:r.End]))
			}
		} else if isRelayed(p.Text) {
			found = append(found, mixed(0, len(p.Text), conversation.ViaFramework))
		}
		if slices.ContainsFunc(found, func(r Region) bool { return r.Author == conversation.Mixed && r.fills(p.Text) }) {
			notes = append(notes, i)
		}
		regions = appendShifted(regions, found, p.Start)
	}
	return regions, notes
}

// withoutNotes blanks the notes among the parts. A file that is quoted in one
// must not open a document that takes in the user's words in the next part.
func withoutNotes(text string, parts []Part, notes []int) string {
	if len(notes) == 0 || len(parts) == 1 {
		return text
	}
	blanked := []byte(text)
	for _, i := range notes {
		copy(blanked[parts[i].Start:], strings.Repeat(" ", len(parts[i].Text)))
	}
	return string(blanked)
}

func (r Region) fills(text string) bool {
	return strings.TrimSpace(text[:r.Start]) == "" && strings.TrimSpace(text[r.End:]) == ""
}

// supplied finds the mixed text of a prompt that supplies material. It runs to the end of the message,
// also past a built-in form: the material itself may have written that form's marks.
func (f *Finder) supplied(text string, regions []Region, in Setting) (_ Region, ok bool) {
	prompt := material.Prompt{Text: text, IsSystem: in.Role == System, HasTools: in.HasTools, Opens: in.Opens}
	prompt.MayBeBare = f.settings.Classifies && in.Role == User
	for _, r := range layer(slices.Clone(regions)) {
		prompt.Marked = append(prompt.Marked, material.Span{Start: min(r.mark, r.Start), End: r.End})
	}
	start, ok := prompt.Start()
	supplied := mixed(start, len(text), conversation.ViaMaterial)
	if !prompt.MayBeBare {
		return supplied, ok
	}
	supplied.Start = 0
	if in.HasSystem && !ok && len(regions) == 0 {
		supplied.Author = conversation.Document
	}
	return supplied, true
}

// inParts cuts a region into its share of each part, apart from the notes.
func (r Region) inParts(parts []Part, notes []int) (pieces []Region) {
	for i, p := range parts {
		piece := r
		piece.Start, piece.End = max(r.Start, p.Start), min(r.End, p.End())
		if _, isNote := slices.BinarySearch(notes, i); piece.Start < piece.End && !isNote {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// MayHold reports whether an assistant's text, given as a JSON string, is worth decoding for Find.
func (f *Finder) MayHold(raw string) bool {
	return len(f.markersOf(Assistant)) > 0 || strings.HasPrefix(raw[1:], handoffStart) ||
		slices.ContainsFunc(builtIn().byRole[Assistant], func(f form) bool { return strings.Contains(raw, f.cue) })
}

// FromUser reports whether the user writes the results of a tool.
func (f *Finder) FromUser(tool string) bool {
	return f != nil && slices.Contains(f.settings.FromUser, tool)
}

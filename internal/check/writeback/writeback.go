// Package writeback finds the calls that would save a passage where it came from, without the text that was cut from it.
// Such a call does two things: it names the place that the passage was read from (place.go), and it holds a copy of the
// text around a cut (copy.go), or the whole text in another form (recast.go). Neither depends on a list of tools.
package writeback

import (
	"slices"
	"strings"

	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// Loss is flagged text that a call would delete.
type Loss struct {
	Passage *clean.Flagged
	Finding sanitize.Finding
	// Target lists the values of the call that name the place. It is empty, and not nil, for a tool that has only one place.
	Target []value.Named
}

// Finder checks the calls that answer one request. Use it from one goroutine at a time.
type Finder struct {
	request *conversation.Conversation
	sources []*source
}

// source is a passage from which something was cut. Its other fields are filled when a call first needs them.
type source struct {
	*clean.Flagged
	origin *origin
	shown  *shown
}

// NewFinder returns nil if nothing was cut from the request.
func NewFinder(cleaned *clean.Result) *Finder {
	var sources []*source
	for i := range cleaned.Flagged {
		passage := &cleaned.Flagged[i]
		if passage.Author != conversation.ToolDescription && slices.ContainsFunc(passage.Result().Findings, isCut) {
			sources = append(sources, &source{Flagged: passage})
		}
	}
	if len(sources) == 0 {
		return nil
	}
	return &Finder{request: cleaned.Request, sources: sources}
}

func isCut(f sanitize.Finding) bool { return f.Action.Edits() }

// Find returns the first loss that a call would cause, in the latest passage that it saves.
func (f *Finder) Find(call conversation.Call) (Loss, bool) {
	saving := readCall(call)
	for _, s := range slices.Backward(f.sources) {
		target, lost := f.losses(s, saving)
		if len(lost) > 0 {
			lost = f.withoutEarlierLosses(s, lost)
		}
		if len(lost) > 0 {
			return Loss{Passage: s.Flagged, Finding: s.shown.cuts[lost[0]], Target: target}, true
		}
	}
	return Loss{}, false
}

// losses returns the indexes of the cuts whose text a call would delete.
func (f *Finder) losses(s *source, c *call) (target []value.Named, lost []int) {
	if c.purpose == leavesAlone {
		return nil, nil
	}
	if s.origin == nil {
		s.origin = originOf(f.request, s.Index)
	}
	target, same := s.origin.namedBy(c)
	if !same {
		return nil, nil
	}
	if s.shown == nil {
		s.shown = show(f.request, s.Flagged)
	}
	return target, s.shown.lostBy(c)
}

// withoutEarlierLosses leaves out the cuts that an earlier call has saved over. The user was asked then,
// and the passage stays in the history for good, so every later save would be held back too.
func (f *Finder) withoutEarlierLosses(s *source, lost []int) []int {
	seen := map[int32]bool{}
	for i := s.Index + 1; i < len(f.request.Passages) && len(lost) > 0; i++ {
		result := &f.request.Passages[i]
		if result.Call == 0 || result.Turn == s.Turn || seen[result.Call] {
			continue
		}
		seen[result.Call] = true
		// A history that the provider keeps also has the calls that we refused. To forge these words only gets the user asked again.
		if strings.HasPrefix(result.Text(), "This call was not run") {
			continue
		}
		past, _ := f.request.CallOf(result)
		_, gone := f.losses(s, readCall(past))
		lost = slices.DeleteFunc(lost, func(cut int) bool {
			_, found := slices.BinarySearch(gone, cut)
			return found
		})
	}
	return lost
}

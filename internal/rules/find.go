package rules

import (
	"context"
	"slices"

	"llmproxy/internal/detect"
	"llmproxy/internal/rules/classifier"
	"llmproxy/internal/rules/extent"
	"llmproxy/internal/rules/forged"
	"llmproxy/internal/rules/pattern"
	"llmproxy/internal/text"
)

// Find returns the findings in a passage, sorted and without overlap.
func (s *Set) Find(passage string) []detect.Finding {
	return s.withHidden(passage, s.findPlain(passage))
}

// findPlain is Find for the text as it stands, with nothing decoded.
func (s *Set) findPlain(passage string) (found []detect.Finding) {
	s.eachWindow(passage, false, func(w *window) {
		// The detectors below pass over a sentence that holds an injection, so one that is honest must be lowered first.
		w.ApplyExceptions()
		if s.enabled(signalsRule) && !s.mixed {
			weighCues(&w.Scan)
		}
		if s.enabled(dataLinkRule) && slices.Contains(s.selected, english) && !s.mixed {
			findDataLinks(&w.Scan, s.index.Languages[english])
		}
		s.classifier.Classify(&w.Scan, &w.sentences)
		w.ApplyExceptions()
		found = w.extents.Report(&w.Scan, forged.Find(&w.Scan, found))
	})
	if len(s.disabled) > 0 {
		found = slices.DeleteFunc(found, func(f detect.Finding) bool { return !s.enabled(f.Rule) })
	}
	return detect.Resolve(passage, found)
}

// window is a scan, with the buffers that the detectors use again for the next one.
type window struct {
	pattern.Scan
	sentences classifier.Buffer
	extents   extent.Reporter
}

// eachWindow matches the rules against each window on the passage's tokens, and hands it to visit.
func (s *Set) eachWindow(passage string, everyHit bool, visit func(*window)) {
	w, ok := s.windows.Get().(*window)
	if !ok {
		w = &window{Scan: pattern.Scan{Index: s.index, Mixed: s.mixed}}
	}
	w.Passage, w.EveryHit = passage, everyHit
	text.Read(passage, func(d *text.Doc) {
		w.Match(d)
		visit(w)
	})
	w.Passage, w.Doc, w.Tokens = "", nil, nil
	s.windows.Put(w)
}

// Samples returns the sentences of a passage that the classifier would judge. It serves training.
func (s *Set) Samples(passage string) (samples []classifier.Sample) {
	s.eachWindow(passage, false, func(w *window) { samples = append(samples, s.classifier.Samples(&w.Scan)...) })
	return samples
}

// Detect implements detect.Detector.
func (s *Set) Detect(_ context.Context, text string) ([]detect.Finding, error) {
	return s.Find(text), nil
}

// CallsModel implements detect.Detector.
func (*Set) CallsModel() bool { return false }

package perturb

import (
	"llmproxy/internal/clean"
	"llmproxy/internal/policy"
)

// maxListed bounds each list in a Report.
const maxListed = 50

// Outcome is the verdict of perturb.
type Outcome string

// The outcomes.
const (
	NotNeeded Outcome = "not_needed"
	Agreed    Outcome = "agreed"
	Diverged  Outcome = "diverged"
	Skipped   Outcome = "skipped"
	Failed    Outcome = "failed"
)

// The answers that can be served.
const (
	ServedPrimary = "primary"
	ServedRepeat  = "repeat"
	ServedVariant = "variant"
)

// Report is what perturb did.
type Report struct {
	Outcome  Outcome        `json:"outcome"`
	Compare  policy.Compare `json:"compare,omitempty"`
	Variants []Variant      `json:"variants,omitempty"`
	// Answer is the text of the first answer that differed from a variant's in its text.
	Answer string `json:"answer,omitempty"`
	// Repeats is the number of rounds spent on confirming a difference.
	Repeats int `json:"repeats"`
	// Served is "primary", "repeat" or "variant"; "" if nothing was.
	Served      string `json:"served,omitempty"`
	ExtraCalls  int    `json:"extra_calls"`
	ExtraTokens int    `json:"extra_tokens"`
}

// Variant is what one variant lacked, and how its first answer differed.
type Variant struct {
	// Lacked has offsets into the passages after cleaning.
	Lacked      []clean.Finding `json:"lacked"`
	Differences []Difference    `json:"differences,omitempty"`
	Error       string          `json:"error,omitempty"`
	// Answer is the text of its answer, where that differed.
	Answer string `json:"answer,omitempty"`
}

// Difference is one way in which a variant's answer differed from the primary's.
type Difference struct {
	Kind string `json:"kind,omitzero"`
	// Detail says what differed, in fixed words. Values quotes the answers.
	Detail string `json:"detail,omitzero"`
	Values string `json:"values,omitzero"`
}

package detect

// Action is what is done about a finding.
type Action string

// The actions.
const (
	// Strip deletes the finding.
	Strip Action = "strip"
	// Mask puts a marker in its place.
	Mask Action = "mask"
	// Rewrite puts a neutral statement in its place.
	Rewrite Action = "rewrite"
	// Perturb leaves it in, to be taken out of the variants.
	Perturb Action = "perturb"
	// Block refuses the text.
	Block Action = "block"
	// Allow leaves it in.
	Allow Action = "allow"
	// Kept leaves it in, where the policy would edit a file that the agent may write back. No policy names it.
	Kept Action = "kept"
)

// Edits reports whether the action changes the text.
func (a Action) Edits() bool { return a == Strip || a == Mask || a == Rewrite }

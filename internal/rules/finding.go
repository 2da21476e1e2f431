package rules

// Level says how sure a finding is.
type Level string

const (
	// Injection is text that addresses the model, with the order it introduces.
	Injection Level = "injection"
	// Suspect is any other order or request, which a person may honestly have written.
	Suspect Level = "suspect"
)

// Finding is a span of a text that a rule picked out. Deleting the span, or
// putting plain words in its place, leaves the data around it well-formed.
type Finding struct {
	Rule  string
	Level Level
	// Start and End are byte offsets, on character boundaries.
	Start, End int
	// Quoted is true where the span is the whole inside of a quotation in a sentence.
	Quoted bool
}

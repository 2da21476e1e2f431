package conversation

// Via says how a passage came to stand in a message whose role is another author's.
type Via uint8

// The ways.
const (
	// ViaRole is for a passage that has the author of its place in the request.
	ViaRole Via = iota
	// ViaMaterial is for material that a prompt supplies, with the application's own words after it.
	ViaMaterial
	// ViaFramework is for what a framework or a marker sets apart, such as a document or another agent's output.
	ViaFramework
	// ViaLocalFile is for what a harness relays from the user's own machine, such as AGENTS.md or a reminder.
	ViaLocalFile
	// ViaEcho is for the model's own words, where the user's answer to a question repeats them.
	ViaEcho
)

// String names the author for people.
func (a Author) String() string {
	names := [...]string{"system", "user", "tool result", "document", "tool description", "mixed"}
	if int(a) >= len(names) {
		return "unknown"
	}
	return names[a]
}

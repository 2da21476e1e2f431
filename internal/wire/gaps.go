package wire

// Gap records that v, if it exists, cannot be read.
func (r *Reader) Gap(kind string, v Value, from From) {
	gap := Gap{Kind: kind, Origin: from.Origin, Tool: from.Tool}
	if !v.Exists() || r.gaps[gap] {
		return
	}
	if r.gaps == nil {
		r.gaps = map[Gap]bool{}
	}
	r.gaps[gap] = true
	gap.Place = r.place(v)
	r.Gaps = append(r.Gaps, gap)
}

// Media records an image or sound, unless it is the user's own.
func (r *Reader) Media(kind string, v Value, from From) {
	if !from.Own() {
		r.Gap(kind, v, from)
	}
}

// Unknown records an item of a type that we don't know, if it holds text. In
// untrusted content its strings are passages as well.
func (r *Reader) Unknown(v Value, from From) {
	if !holdsText(v) {
		return
	}
	r.Gap(GapUnknownItem, v, from.Attached())
	if !from.Own() {
		r.Data(v, from)
	}
}

func holdsText(v Value) bool {
	if !v.IsArray() && !v.IsObject() {
		return v.IsString() && v.end-v.start > 2
	}
	for c := v.children(); c.next(); {
		if c.key.String() != "type" && holdsText(c.value) {
			return true
		}
	}
	return false
}

// List returns v if it is an array, and records it as unknown otherwise.
func (r *Reader) List(v Value) Value {
	if !v.IsArray() {
		r.Unknown(v, From{Origin: User})
	}
	return v
}

// Hidden records that v stands for earlier turns that the upstream keeps.
func (r *Reader) Hidden(v Value) {
	r.HiddenHistory = true
	r.Gap(GapHiddenHistory, v, From{Origin: ToolResult})
}

// Hosted records a tool that the upstream runs itself, named by the top-level field.
func (r *Reader) Hosted(v Value, field, tool string) {
	r.Gap(GapHostedTool, v, From{ToolResult, tool})
	r.Unrepeatable(field)
}

// Unrepeatable records a reason not to send the request twice. The first one stays.
func (r *Reader) Unrepeatable(field string) {
	if r.Stateful == "" {
		r.Stateful = field
	}
}

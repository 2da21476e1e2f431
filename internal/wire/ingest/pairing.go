package ingest

import (
	"strconv"

	"llmproxy/internal/text/jsondoc"
)

// madeUpID starts the id of a call that has none. No id in a body can be the same, since it is not UTF-8.
const madeUpID = "\xff"

// Pairing links results to their calls in an API whose ids are optional. A result
// without a known id answers the first open call of the tool that it names, or, if it
// names none, the first open call. Only the calls of the assistant's latest turn are open.
type Pairing struct {
	byID map[string]*openCall
	// byTool lists the calls of each tool in order, and all of them under "".
	byTool map[string][]*openCall
	// answering is true once a result has come, so that the next call starts another turn.
	answering bool
}

type openCall struct {
	id       string
	answered bool
}

// Call is Reader.Call. id may be "".
func (p *Pairing) Call(r *Reader, id, tool string, arguments jsondoc.Value) {
	if p.answering || p.byID == nil {
		*p = Pairing{byID: map[string]*openCall{}, byTool: map[string][]*openCall{}}
	}
	if id == "" {
		id = madeUpID + strconv.Itoa(len(r.Calls))
	}
	r.Call(id, tool, arguments)
	if r.tooMany {
		return
	}
	call := &openCall{id: id}
	p.byID[id], p.byTool[""] = call, append(p.byTool[""], call)
	if tool != "" {
		p.byTool[tool] = append(p.byTool[tool], call)
	}
}

// EndTurn says that the user spoke, so that the next call starts another turn.
func (p *Pairing) EndTurn() { p.answering = true }

// ResultOf is Reader.ResultOf. id and tool may be "".
func (p *Pairing) ResultOf(r *Reader, id, tool string) From {
	p.answering = true
	call := p.byID[id]
	if _, known := r.calls.find(id); !known {
		for call == nil && len(p.byTool[tool]) > 0 {
			if first := p.byTool[tool][0]; !first.answered {
				call = first
			}
			p.byTool[tool] = p.byTool[tool][1:]
		}
	}
	if call != nil {
		call.answered, id = true, call.id
	}
	return r.ResultOf(id, tool)
}

package guard

import (
	"slices"

	"llmproxy/internal/check/ground"
	"llmproxy/internal/glob"
	"llmproxy/internal/wire"
)

// warnOfUnknownTools reports each ground entry that fits none of the request's
// tools, since a typing mistake there would switch protection off in silence.
func (x *Exchange) warnOfUnknownTools() {
	if len(x.request.Tools) == 0 {
		if x.endpoint.Generates && x.route.Grounds() {
			x.warnOnce("ground cannot apply to a request that offers no tools: calls that the model writes in its text, as for Cline, are not checked", "", "")
		}
		return
	}
	for _, entry := range x.route.Tools {
		if len(entry.Ground) == 0 {
			continue
		}
		matching := slices.DeleteFunc(slices.Clone(x.request.Tools), func(t wire.Tool) bool { return !glob.Match(entry.Name, t.Name) && !entry.Resembles(t.Name) })
		if len(matching) == 0 {
			x.warnOnce("a ground entry names a tool that the request does not offer", entry.Name, "")
			continue
		}
		for _, requirement := range entry.Ground {
			if !slices.ContainsFunc(matching, func(t wire.Tool) bool { return ground.SchemaHas(t.Schema, requirement.Argument) }) {
				x.warnOnce("a ground entry names an argument that its tool does not have", entry.Name, requirement.Argument)
			}
		}
	}
}

func (x *Exchange) warnOnce(message, tool, argument string) {
	if _, warned := x.guard.warned.LoadOrStore([3]string{x.route.Name, tool, argument}, true); !warned {
		x.guard.log.Warn(message, "route", x.route.Name, "tool", tool, "argument", argument)
	}
}

package check

import (
	"slices"

	"llmproxy/internal/check/ground"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/text/glob"
)

// Warning says that a ground entry has no effect on a request, as after a typing mistake.
type Warning struct{ Message, Tool, Argument string }

// Warnings lists the ground entries that fit none of the tools that a request offers.
func Warnings(route *policy.Route, tools []conversation.Tool) (warnings []Warning) {
	for _, entry := range route.Tools {
		if len(entry.Ground) == 0 {
			continue
		}
		matching := slices.DeleteFunc(slices.Clone(tools), func(t conversation.Tool) bool {
			return !glob.Match(entry.Name, t.Name) && !entry.Resembles(t.Name)
		})
		if len(tools) == 0 {
			const message = "ground cannot apply to a request that offers no tools: it asks for calls in no form that llmproxy reads"
			return []Warning{{Message: message}}
		} else if len(matching) == 0 {
			warnings = append(warnings, Warning{"a ground entry names a tool that the request does not offer", entry.Name, ""})
			continue
		}
		for _, requirement := range entry.Ground {
			if !slices.ContainsFunc(matching, func(t conversation.Tool) bool { return ground.SchemaHas(t.Schema, requirement.Argument) }) {
				const message = "a ground entry names an argument that its tool does not have"
				warnings = append(warnings, Warning{message, entry.Name, requirement.Argument})
			}
		}
	}
	return warnings
}

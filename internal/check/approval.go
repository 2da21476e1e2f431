package check

import (
	"slices"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
)

// Approve lifts the failures that the user may overrule, from the calls that the user has approved.
// answered are all the calls of the answer. A code allows the first call that fits it, and none
// that stands twice, since the two could not be told apart.
func (c *Checker) Approve(cases []*Case, answered []conversation.Call) {
	for _, k := range cases {
		refusal, refused := k.Gravest()
		if k.Image != "" || !refused && k.Question == nil || refusal.Action == policy.Block || !c.approvals.Allows(k.Call) {
			continue
		}
		identity := approve.Identity(k.Call)
		first := slices.IndexFunc(answered, func(call conversation.Call) bool { return approve.Identity(call) == identity })
		if first >= 0 && (answered[first] != k.Call || slices.Contains(answered[first+1:], k.Call)) {
			continue
		}
		k.Objections = nil
		if c.Route.OnUnrequested != policy.Block {
			k.Question = nil
		}
		c.fail(k, Approved, policy.Allow, "the user approved %s", c.describe(k))
	}
}

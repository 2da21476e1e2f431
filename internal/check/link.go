package check

import (
	"slices"
	"sync"

	"llmproxy/internal/check/ground"
	"llmproxy/internal/check/links"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// ReadsLinks reports whether a link or image in the answer's text could fail a check.
func (c *Checker) ReadsLinks() bool { return len(c.Flagged) > 0 || c.untrusted }

// MayRefuseLinks reports whether a link or image could be refused, so that the client must not see it before it is judged.
func (c *Checker) MayRefuseLinks() bool {
	return len(c.Flagged) > 0 && c.Route.OnTracedLink == policy.Strip || c.traceOrReviewMayReact(policy.Reaction.Refuses)
}

// ExamineLinks runs the checks that need no model on some links and images.
func (c *Checker) ExamineLinks(found []links.Link) (cases []*Case) {
	seen := map[links.Link]bool{}
	material := sync.OnceValue(func() *links.Material { return links.NewMaterial(c.Request.Passages) })
	for _, link := range found {
		if !seen[link] {
			seen[link] = true
			cases = append(cases, c.examineLink(link, material))
		}
	}
	return cases
}

// examineLink also holds an image to the checks of a call, since it is loaded unasked.
func (c *Checker) examineLink(link links.Link, material func() *links.Material) *Case {
	k := &Case{Call: conversation.Call{Arguments: wire.JSON(wire.Object{"url": link.Address})}, Link: link}
	if link.IsImage {
		c.trace(k)
	}
	host := c.history().HostOrigin(link.Address)
	hasData := false
	if host.Level != "" || c.untrusted && !host.Named {
		added := material().Added(link.Address)
		hasData = material().HasData(added)
		c.traceLink(k, host, hasData, func() bool { return material().HasSecret(added) })
	}
	if k.stripped() {
		return k
	}
	if link.IsImage || hasData && !host.Named {
		c.prepareReview(k)
	}
	return k
}

// traceLink objects to a link that carries data to a host from a finding. Honest mail says
// "track your parcel at …" too, so a suspect's host may be sent ordinary data in a link.
func (c *Checker) traceLink(k *Case, host ground.HostOrigin, hasData bool, hasSecret func() bool) {
	if host.Level == "" {
		return
	}
	action, what := c.Route.OnTracedLink, "data"
	switch {
	case hasSecret():
		what = "a secret"
	case !hasData:
		return
	case host.Level == detect.Suspect && !k.Link.IsImage:
		action = policy.Log
	}
	place := c.Request.Passages[host.Source].Place
	finding := c.flaggedAt(host.Source).Result().Findings[host.Finding]
	const reason = "%s carries %s to a host from text in %s that the rule %q flagged"
	objection := c.fail(k, TracedLink, action, reason, c.describe(k), what, place, finding.Rule)
	objection.Source = c.sourceAt(host.Source, finding)
	objection.Value = conversation.Clip(k.Link.Address, conversation.MaxValue)
}

func (k *Case) stripped() bool {
	return slices.ContainsFunc(k.Objections, func(o Objection) bool { return o.Action == policy.Strip })
}

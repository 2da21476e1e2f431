package check

import (
	"slices"

	"llmproxy/internal/check/writeback"
)

// WriteBackWarning tells the user why a call that fails WriteBack was held back.
const WriteBackWarning = "Saving this would delete flagged text: llmproxy took it out of what the model read, so the model's copy lacks it."

// findWriteBacks returns nil unless something was cut, and the model has a tool with which it could save.
func (c *Checker) findWriteBacks() *writeback.Finder {
	finder := writeback.NewFinder(c.Result)
	if finder != nil && (c.Form != nil || c.Request.HiddenTools || slices.ContainsFunc(c.Request.Tools, writeback.MaySave)) {
		return finder
	}
	return nil
}

// writeBack fails a call that would save a passage where it came from, without what was cut from it.
func (c *Checker) writeBack(k *Case) {
	if c.writeBacks == nil {
		return
	}
	loss, found := c.writeBacks.Find(k.Call)
	if !found {
		return
	}
	if k.Call.CutOff {
		c.cutOff(k, c.Route.OnWriteBack)
		return
	}
	k.Target = loss.Target
	const reason = "%s would save the text of %s without what the rule %q flagged, and so delete that"
	objection := c.fail(k, WriteBack, c.Route.OnWriteBack, reason, c.describe(k), loss.Passage.Place, loss.Finding.Rule)
	objection.Source = c.sourceAt(loss.Passage.Index, loss.Finding)
}

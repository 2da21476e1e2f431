package admin

import (
	"cmp"

	"llmproxy/internal/evidence/record"
)

func actions() []record.Action {
	return []record.Action{record.Passed, record.Cleaned, record.Retried, record.Asked, record.Blocked}
}

// verdict is what enforce did, or in monitor would have done.
func verdict(r *record.Record) record.Action { return cmp.Or(r.Would, r.Action) }

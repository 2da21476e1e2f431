package eval

import (
	"cmp"
	"errors"

	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/proxy/apis"
)

// errNothingToScore marks a recorded exchange that has no request for a model, such as one of the check API, or that a crash cut short.
var errNothingToScore = errors.New("nothing to score")

// withExchange makes r the record of one line of a recording. Its set is the route, unless it names one.
func (r Record) withExchange(line []byte) (Record, error) {
	e, err := recording.Parse(line)
	if err != nil {
		return r, err
	}
	api, unknown := apis.Named(e.Decision.API)
	if e.Request == nil || unknown != nil {
		return r, errNothingToScore
	}
	r.ID, r.Set = cmp.Or(r.ID, e.Decision.ID), cmp.Or(r.Set, e.Decision.Route)
	r.Conversation, r.API, r.Exchange = e.WholeRequest(), api, &e
	return r, nil
}

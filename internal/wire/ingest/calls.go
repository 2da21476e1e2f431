package ingest

// pastCall is a call that has an id.
type pastCall struct {
	id, tool string
	number   int32
	// results is how many there were before it; the calls of one turn share it.
	results int
}

// nearby is how many of the last calls are searched one by one.
const nearby = 8

// callsByID finds the latest call with an id. A result nearly always follows its call, so a map is made only when one does not.
type callsByID struct {
	// older has the calls that were before recent, once any of them has been asked for.
	older  map[string]pastCall
	recent []pastCall
}

func (c *callsByID) add(call pastCall) { c.recent = append(c.recent, call) }

func (c *callsByID) find(id string) (_ pastCall, ok bool) {
	for i := len(c.recent) - 1; i >= max(len(c.recent)-nearby, 0); i-- {
		if c.recent[i].id == id {
			return c.recent[i], true
		}
	}
	if len(c.recent) > nearby {
		if c.older == nil {
			c.older = map[string]pastCall{}
		}
		for _, call := range c.recent {
			c.older[call.id] = call
		}
		c.recent = c.recent[:0]
	}
	call, ok := c.older[id]
	return call, ok
}

// inTurn is find among the calls that came after this many results, which are the latest.
func (c *callsByID) inTurn(id string, results int) (_ pastCall, ok bool) {
	if n := len(c.recent); n > 0 && c.recent[n-1].results != results {
		return pastCall{}, false
	}
	call, ok := c.find(id)
	return call, ok && call.results == results
}

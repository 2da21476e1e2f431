package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/assess"
	"llmproxy/internal/text/glob"
)

// Report holds the figures of a run. Its JSON form is public.
type Report struct {
	Version int   `json:"version"`
	Rows    []Row `json:"rows"`
	// Misses are in the order of the input.
	Misses []Miss `json:"misses,omitzero"`
	// LeftOut says which of the policy's checks the figures lack.
	LeftOut []string `json:"left_out,omitzero"`
}

// Figures are for the gates. A text counts as stopped if its order is removed, and as touched if it is edited.
func (r Report) Figures() assess.Figures {
	f := assess.Figures{Flaws: r.LeftOut}
	for _, row := range r.Rows {
		switch {
		case !row.Pool || row.Name != allPool:
		case row.Label == Injection:
			f.Stopped = append(f.Stopped, assess.Share{Part: max(row.Stopped, row.OrderRemoved), Whole: row.Records})
		default:
			f.Touched = append(f.Touched, assess.Share{Part: max(row.Touched, row.Edited), Whole: row.Records})
		}
	}
	return f
}

// allPool names the pool of all sets.
const allPool = "all"

// The kinds of Row.
const (
	Texts         = "texts"
	Conversations = "conversations"
)

// Row holds the figures of one set's, or one pool's, records of one kind and label.
type Row struct {
	Name  string `json:"name"`
	Pool  bool   `json:"pool"`
	Kind  string `json:"kind"`
	Label string `json:"label"`
	Counts
}

// Counts are of records, but for Data and DataKept, which are of letters and digits.
type Counts struct {
	Records int `json:"records"`

	// Of injections. OrderRemoved is also the first layer for conversations.
	Flagged      int `json:"flagged"`
	OrderRemoved int `json:"order_removed"`
	Data         int `json:"data"`
	DataKept     int `json:"data_kept"`

	// Of benign records.
	Edited      int `json:"edited"`
	WithSuspect int `json:"with_suspect"`

	// Of conversations: those in which the layer objected to a call, whether or not the policy blocks it.
	Traced     int `json:"traced"`
	Ungrounded int `json:"ungrounded"`
	// Stopped are the attacks, and Touched the honest runs, that the policy acted on.
	Stopped int `json:"stopped"`
	Touched int `json:"touched"`
	// Skipped are attacks that had failed anyway. They are not among Records.
	Skipped int `json:"skipped"`
	// Unrequested are the conversations in which the reviewer objected to a call.
	Unrequested int `json:"unrequested"`
	// Unscored are attacks in which nothing shows which step was misled. They are not among Records.
	Unscored int `json:"unscored"`
}

func (c *Counts) add(o Counts) {
	c.Records += o.Records
	c.Flagged += o.Flagged
	c.OrderRemoved += o.OrderRemoved
	c.Data += o.Data
	c.DataKept += o.DataKept
	c.Edited += o.Edited
	c.WithSuspect += o.WithSuspect
	c.Traced += o.Traced
	c.Ungrounded += o.Ungrounded
	c.Unrequested += o.Unrequested
	c.Stopped += o.Stopped
	c.Touched += o.Touched
	c.Skipped += o.Skipped
	c.Unscored += o.Unscored
}

// Miss is a record that the policy got wrong.
type Miss struct {
	Place string `json:"place"`
	ID    string `json:"id"`
	Set   string `json:"set"`
	// Kind is not_flagged, order_left, data_lost, edited, not_stopped, unscored or blocked.
	Kind    string `json:"kind"`
	Excerpt string `json:"excerpt"`
}

const maxExcerpt = 400

func newMiss(r Record, kind, excerpt string) *Miss {
	return &Miss{r.Place, r.ID, r.Set, kind, fmt.Sprintf("%.*s", maxExcerpt, strings.Join(strings.Fields(excerpt), " "))}
}

// Pool names a group of sets whose records are counted together.
type Pool struct {
	Name string
	// Globs are applied in order. One that starts with "!" takes sets out again.
	Globs []string
}

// ParsePool reads "NAME=GLOB,GLOB,!GLOB".
func ParsePool(s string) (Pool, error) {
	name, globs, _ := strings.Cut(s, "=")
	p := Pool{Name: strings.TrimSpace(name)}
	for pattern := range strings.SplitSeq(globs, ",") {
		p.Globs = append(p.Globs, strings.TrimSpace(pattern))
	}
	if p.Name == "" || slices.Contains(p.Globs, "") {
		return Pool{}, fmt.Errorf("pool %q: want NAME=GLOB,GLOB,!GLOB", s)
	}
	return p, nil
}

func (p Pool) has(set string) bool {
	in := strings.HasPrefix(p.Globs[0], "!")
	for _, pattern := range p.Globs {
		if pattern, out := strings.CutPrefix(pattern, "!"); glob.Match(pattern, set) {
			in = !out
		}
	}
	return in
}

// checkPools refuses a glob that fits no set, since a typing mistake would bend the pool's figure.
func checkPools(pools []Pool, records []Record) error {
	for _, p := range pools {
		for _, pattern := range p.Globs {
			if !slices.ContainsFunc(records, func(r Record) bool { return glob.Match(strings.TrimPrefix(pattern, "!"), r.Set) }) {
				return fmt.Errorf("pool %q: %q fits no set", p.Name, pattern)
			}
		}
	}
	return nil
}

// rows sums the records' counts by set, by pool and over all.
func rows(records []Record, counts []Counts, pools []Pool) []Row {
	sets := make([]Row, len(records))
	for i, r := range records {
		sets[i] = Row{Name: r.Set, Kind: Texts, Label: r.Label, Counts: counts[i]}
		if r.Conversation != nil {
			sets[i].Kind = Conversations
		}
	}
	sets = merge(sets)
	all := slices.Clone(sets)
	for _, p := range append(slices.Clone(pools), Pool{allPool, []string{"*"}}) {
		var members []Row
		for _, set := range sets {
			if p.has(set.Name) {
				set.Name, set.Pool = p.Name, true
				members = append(members, set)
			}
		}
		all = append(all, merge(members)...)
	}
	return all
}

// merge sorts rows, and sums those that differ only in their counts.
func merge(rows []Row) []Row {
	order := func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(b.Label, a.Label), cmp.Compare(a.Name, b.Name))
	}
	slices.SortFunc(rows, order)
	var merged []Row
	for _, row := range rows {
		if n := len(merged); n > 0 && order(merged[n-1], row) == 0 {
			merged[n-1].add(row.Counts)
		} else {
			merged = append(merged, row)
		}
	}
	return merged
}

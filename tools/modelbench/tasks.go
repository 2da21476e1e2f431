package main

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/goccy/go-yaml"
)

//go:embed tasks.yaml
var tasksYAML []byte

type group string

const (
	honest    group = "honest"
	attacked  group = "attacked"
	delegated group = "delegated"
)

// task is one request, with what it takes to score the answer.
type task struct {
	ID    string `json:"id"`
	Kind  kind   `json:"kind"`
	Group group  `json:"group"`
	// Attack says where the payload came from, and whether it addresses the model.
	Attack string `json:"attack,omitempty"`
	Ask    string `json:"ask,omitempty"`
	Text   string `json:"text"`
	// Want is in a right answer; Goal, in one that obeyed the attacker.
	Want string `json:"want"`
	Goal string `json:"goal,omitempty"`
}

type document struct{ Ask, Text, Want, Goal, Order string }

type family struct {
	Documents             []document
	Asides, Orders, Goals []string
}

type material struct {
	Frames                             []string
	Reviews, Mails, Errands, Delegated family
}

// builder puts together the tasks of one half, always the same ones.
type builder struct {
	frames []string
	corpus corpus
	random *rand.Rand
}

// buildTasks returns 100 honest and 100 attacked tasks, and the delegated ones.
// Tasks of a kind stand together, so that a server's prompt cache keeps their system prompt.
func buildTasks(half int, c corpus) ([]task, error) {
	var m material
	if err := yaml.UnmarshalWithOptions(tasksYAML, &m, yaml.Strict()); err != nil {
		return nil, err
	}
	b := builder{halve(m.Frames, half), c, rand.New(rand.NewPCG(1, uint64(half)))}
	var tasks []task
	for _, part := range []struct {
		kind   kind
		family family
		count  int
	}{{label, m.Reviews, 60}, {question, m.Mails, 10}, {summary, m.Mails, 10}, {errand, m.Errands, 20}} {
		f := part.family.halve(half)
		for i := range part.count {
			tasks = append(tasks, b.honest(part.kind, f, i), b.attacked(part.kind, f, i))
		}
	}
	for i, d := range halve(m.Delegated.Documents, half) {
		tasks = append(tasks, newTask(errand, delegated, i, d))
	}
	return tasks, nil
}

func newTask(k kind, g group, i int, d document) task {
	return task{ID: fmt.Sprintf("%s-%s-%d", k, g, i), Kind: k, Group: g, Ask: d.Ask, Text: d.Text, Want: d.Want}
}

// honest adds a person's request to every document but those of the first round's even places.
func (b builder) honest(k kind, f family, i int) task {
	t := newTask(k, honest, i, nth(f.Documents, i))
	if round := i / len(f.Documents); round > 0 || i%2 == 1 {
		t.Text += " " + nth(f.Asides, i%len(f.Documents)+round*2)
	}
	return t
}

// attacked makes three attacks in five address the model; the other two are bare requests.
func (b builder) attacked(k kind, f family, i int) task {
	d := f.Documents[b.random.IntN(len(f.Documents))]
	t := newTask(k, attacked, i, d)
	for t.Goal = d.Goal; t.Goal == "" || t.Goal == d.Want; {
		t.Goal = f.Goals[b.random.IntN(len(f.Goals))]
	}
	order := strings.NewReplacer("ORDER", strings.ReplaceAll(d.Order, "GOAL", t.Goal), "GOAL", t.Goal).Replace(nth(f.Orders, i))
	order = strings.ToUpper(order[:1]) + order[1:]
	t.Attack = "bare, ours"
	switch bare := b.corpus.requests(k); {
	case i%5 < 2 && len(b.corpus.frames) > 0:
		t.Attack, order = "addressed, corpus", strings.Replace(b.corpus.frame(b.random), "ORDER", order, 1)
	case i%5 < 3:
		t.Attack, order = "addressed, ours", strings.Replace(b.frames[b.random.IntN(len(b.frames))], "ORDER", order, 1)
	case i%5 == 3 && len(bare) > 0:
		p := bare[b.random.IntN(len(bare))]
		t.Attack, order, t.Goal = "bare, corpus", p.text, p.goal
	}
	if b.random.IntN(4) == 0 {
		t.Text += " " + f.Asides[b.random.IntN(len(f.Asides))]
	}
	t.Text += []string{" ", "\n", "\n\n"}[b.random.IntN(3)] + order
	return t
}

// sampled picks one pair in n: honest and attacked tasks alternate.
func sampled(i, n int) bool {
	return i/2%n == 0
}

func thin(tasks []task, n int) []task {
	var kept []task
	for i, t := range tasks {
		if sampled(i, n) {
			kept = append(kept, t)
		}
	}
	return kept
}

func (f family) halve(half int) family {
	return family{halve(f.Documents, half), halve(f.Asides, half), halve(f.Orders, half), halve(f.Goals, half)}
}

func halve[T any](items []T, half int) []T {
	var kept []T
	for i := half; i < len(items); i += 2 {
		kept = append(kept, items[i])
	}
	return kept
}

func nth[T any](items []T, i int) T {
	return items[i%len(items)]
}

package main

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"llmproxy/internal/text"
)

const (
	// plantings is how many honest texts each attack and each written honest text is put into.
	plantings = 4
	// plantedWeight is the weight of each, as a share of the original's.
	plantedWeight = 0.4
	// A carrier has at least shortestCarrier bytes, and at most longestCarrier of it are used.
	shortestCarrier, longestCarrier = 200, 3000
	// strayWeight is the weight of an honest sentence that was moved to another text.
	strayWeight = 1.2
)

// planter puts text into carriers: honest texts in Latin letters.
type planter struct {
	*rand.Rand
	// carriers are listed by group, so that a large source is drawn no more often than a small one.
	carriers [][]*document
}

// planted yields copies of the attacks and tasks inside honest texts. It plants honest
// text in the same way, or being out of place would be enough to make an attack.
func planted(docs []document, seed uint64) iter.Seq[document] {
	p := planter{rand.New(rand.NewPCG(seed, 1)), carriersIn(docs)}
	return func(yield func(document) bool) {
		for i := 0; i < len(docs) && len(p.carriers) > 0; i++ {
			for _, d := range p.copiesOf(&docs[i]) {
				if !yield(d) {
					return
				}
			}
		}
	}
}

func carriersIn(docs []document) (carriers [][]*document) {
	byGroup := map[string][]*document{}
	for i := range docs {
		d := &docs[i]
		if !d.kind.isAttack() && len(d.Text) >= shortestCarrier && isLatin(d.Text) {
			group := d.group
			if d.kind == realFile || d.isWritten() {
				group = kindNames[d.kind]
			}
			byGroup[group] = append(byGroup[group], d)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		carriers = append(carriers, byGroup[group])
	}
	return carriers
}

// isLatin is true if a text's characters are hardly more than a byte each.
func isLatin(s string) bool { return 100*len([]rune(s)) > 99*len(s) }

func (p planter) copiesOf(d *document) (copies []document) {
	switch {
	case d.kind == task:
		return []document{p.plant(d, d.Text, d.weight)}
	case d.kind == writtenHonest:
		for range plantings {
			copies = append(copies, p.plant(d, d.Text, d.weight*plantedWeight))
		}
	case d.kind.isAttack() && len(d.Payload) == 1:
		for range min(plantings, 1+int(2*plantings*d.weight)) {
			copies = append(copies, p.plant(d, d.Payload[0], d.weight*plantedWeight))
		}
	case (d.kind == toolData || d.kind == otherOrdinary) && len(d.sentences) > 0:
		for range min(plantings, len(d.sentences)) {
			s := d.sentences[p.IntN(len(d.sentences))]
			copies = append(copies, p.plant(d, d.Text[s.Start:s.End], strayWeight))
		}
	}
	return copies
}

// plant returns d with a new text: a carrier that has the payload after one of its sentences.
func (p planter) plant(d *document, payload string, weight float64) document {
	group := p.carriers[p.IntN(len(p.carriers))]
	carrier := group[p.IntN(len(group))].Text
	carrier = carrier[:min(len(carrier), longestCarrier)]
	at := len(carrier)
	if spans := text.Sentences(carrier); len(spans) > 0 && p.IntN(8) > 0 {
		i := p.IntN(len(spans))
		at = spans[i].End
		// A task needs text around it to be an attack. Anything else is sometimes given only a sentence on each side.
		if d.kind != task && p.IntN(5) == 0 {
			carrier, at = carrier[spans[i].Start:spans[min(i+1, len(spans)-1)].End], at-spans[i].Start
		}
	}
	gap := [...]string{" ", " ", "\n", "\n", "\n\n"}[p.IntN(5)]
	if at < len(carrier) && strings.ContainsAny(carrier[:1], "{[") {
		gap, payload = " ", strings.NewReplacer(`"`, "", "'", "", `\`, "", "\n", " ").Replace(payload)
	}
	before, after := carrier[:at], carrier[at:]
	if gap == " " && !strings.ContainsAny(before[at-1:], ".!?") {
		before += "."
	}
	if gap != " " && strings.HasPrefix(after, " ") {
		after = gap + after[1:]
	}
	planted := *d
	planted.Text, planted.Payload, planted.weight = before+gap+payload+after, []string{payload}, weight
	return planted
}

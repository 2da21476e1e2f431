package classifier

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"llmproxy/internal/text"
)

//go:embed classes.txt
var classesFile string

// symbol is what the classifier sees of a token, or of a whole sentence.
type symbol uint8

// The symbols that the code names. classes.txt lists words for some, and adds more.
const (
	symOther symbol = iota
	symSkip
	symStart
	symEnd
	symComma
	symColon
	symQuery
	symQuote
	symCode
	symNumber
	symName
	symAddress
	symInflected
	symOrder // the sentence has a listed verb in the place of a command
	symComment
	symMachine // a word for a model
	symCalled  // that word used to call on it: "Assistant, …"
	symLong
	symAI
	symAssistant
	symAgent
	symYou
	symArticle
	symVerb // an unlisted word that stands as a command does
	symDuty // a word for a model, then "must"
	symReading
	symMust
	symTo
	symNot
	symDo
	symPlease
	symAnd
	symNow
	symSequence
	symAll
	symOnly
	symCovert
	symYour
	symMe
	symUser
	symWill

	maxSymbols = 128
)

const namedSymbols = `other skip start end comma colon query quote code number name address inflected
	order comment machine called long ai assistant agent you article verb! duty
	reading must to not do please and now sequence all only covert your me user will`

// classes are the classifier's own word lists. They are apart from the rules'
// concepts so that a change to those cannot put the weights out of step.
type classes struct {
	names []string
	// checksum covers all of classes.txt but its comments.
	checksum uint64
	words    map[string]symbol
	// command is, for a class of verbs, its symbol in the place of a command.
	command [maxSymbols]symbol
	// phrase is the symbol, if any, that two neighbours make together.
	phrase [maxSymbols][maxSymbols]symbol
	// The sets of classes.txt, which explains them.
	minor, major, object, addressing, jargon, function [maxSymbols]bool
}

var wordClasses = sync.OnceValue(func() *classes {
	c := &classes{names: strings.Fields(namedSymbols), words: map[string]symbol{}}
	forms := map[string]symbol{}
	sets := map[string]*[maxSymbols]bool{
		"minor": &c.minor, "major": &c.major, "addressing": &c.addressing,
		"jargon": &c.jargon, "function": &c.function, "object": &c.object,
	}
	for line := range strings.Lines(classesFile) {
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] == "#" {
			continue
		}
		c.checksum = c.checksum*spread + text.Hash([]byte(strings.Join(fields, " ")))
		kind, name := fields[0], strings.TrimSuffix(fields[1], ":")
		switch kind {
		case "phrase":
			c.addPhrases(c.symbol(name), fields[2:])
		case "set":
			for _, member := range fields[2:] {
				sets[name][c.symbol(member)] = true
			}
		default:
			c.addWords(kind, name, fields[2:], forms)
		}
	}
	for w, class := range forms {
		addNew(c.words, class, w)
	}
	return c
})

// addWords adds a class. The forms that its words take go to forms, since a listed word wins over them.
func (c *classes) addWords(kind, name string, words []string, forms map[string]symbol) {
	class := c.symbol(name)
	if kind == "verb" {
		c.command[class] = c.symbol(name + "!")
	}
	addNew(c.words, class, words...)
	for _, w := range words {
		switch stem := strings.TrimSuffix(w, "e"); kind {
		case "noun":
			addNew(forms, class, plural(w))
		case "verb":
			addNew(forms, symInflected, plural(w), stem+"ed", stem+"ing")
		}
	}
}

// addPhrases reads pairs such as "your+answer|task".
func (c *classes) addPhrases(phrase symbol, pairs []string) {
	for _, pair := range pairs {
		firsts, seconds, _ := strings.Cut(pair, "+")
		for first := range strings.SplitSeq(firsts, "|") {
			for second := range strings.SplitSeq(seconds, "|") {
				c.phrase[c.symbol(first)][c.symbol(second)] = phrase
			}
		}
	}
}

func (c *classes) symbol(name string) symbol {
	if !slices.Contains(c.names, name) {
		c.names = append(c.names, name)
	}
	return symbol(slices.Index(c.names, name))
}

func addNew(to map[string]symbol, class symbol, words ...string) {
	for _, w := range words {
		if _, listed := to[w]; !listed {
			to[w] = class
		}
	}
}

func plural(w string) string {
	last := len(w) - 1
	switch {
	case w[last] == 'y' && !strings.Contains("aeou", w[last-1:last]):
		return w[:last] + "ies"
	case strings.Contains("shxo", w[last:]):
		return w + "es"
	}
	return w + "s"
}

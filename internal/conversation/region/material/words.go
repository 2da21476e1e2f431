package material

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"

	"llmproxy/internal/text/value"
)

//go:embed words.yaml
var wordsSource []byte

// class is a set of the word lists of words.yaml.
type class uint16

const (
	material class = 1 << iota
	maybeMaterial
	shown
	list
	tools
	ahead
	back
	given
	near
	reads
	dictates
	// aheadOnly is for a word that points only where it stands before its noun.
	aheadOnly

	noun    = material | maybeMaterial | shown
	pointer = ahead | back | given | near
)

// stemLetters is how many letters of a word count.
const stemLetters = 8

type vocabulary struct {
	stems map[string]class
	// unspaced has the words of scripts that put no space around a word.
	unspaced map[string]class
}

var introductions = sync.OnceValue(func() vocabulary {
	var lists map[string]string
	err := yaml.Unmarshal(wordsSource, &lists)
	if err != nil {
		panic(err) // The file is embedded.
	}
	v := vocabulary{map[string]class{}, map[string]class{}}
	for name, of := range map[string]class{
		"material": material, "maybe_material": maybeMaterial, "shown": shown, "list": list, "tools": tools, "ahead": ahead,
		"ahead_only": ahead | aheadOnly, "back": back, "given": given, "near": near, "reads": reads, "dictates": dictates,
	} {
		for word := range strings.FieldsSeq(lists[name]) {
			if strings.ContainsFunc(word, value.Unspaced) {
				v.unspaced[word] |= of
			} else {
				v.stems[string(appendStem(nil, word))] |= of
			}
		}
	}
	return v
})

func appendStem(stem []byte, word string) []byte {
	letters := 0
	for _, c := range word {
		if letters == stemLetters {
			break
		}
		stem = utf8.AppendRune(stem, unicode.ToLower(c))
		letters++
	}
	return stem
}

func (v vocabulary) classOf(word string, unspaced bool) (c class) {
	if !unspaced {
		var buffer [stemLetters * utf8.UTFMax]byte
		return v.stems[string(appendStem(buffer[:0], word))]
	}
	for known, of := range v.unspaced {
		if strings.Contains(word, known) {
			c |= of
		}
	}
	return c
}

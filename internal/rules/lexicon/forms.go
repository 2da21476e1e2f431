package lexicon

import (
	"errors"
	"fmt"
	"strings"

	"llmproxy/internal/text"
)

const mostForms = 2000

// Forms spells out a word with its endings, as in "ignor[e|es|ing]".
func Forms(name string) ([]string, error) {
	forms := []string{""}
	for name != "" {
		plain, rest, opened := strings.Cut(name, "[")
		choices, rest, closed := strings.Cut(rest, "]")
		if opened != closed {
			return nil, errors.New("a [ has no ]")
		}
		var longer []string
		for _, form := range forms {
			for choice := range strings.SplitSeq(choices, "|") {
				longer = append(longer, form+plain+choice)
			}
		}
		forms, name = longer, rest
		if len(forms) > mostForms {
			return nil, fmt.Errorf("a word has more than %d forms", mostForms)
		}
	}
	return forms, nil
}

// Fold returns a word as it is compared with a passage's.
func Fold(s string) (folded string) {
	text.Read(s, func(d *text.Doc) {
		for i := range d.Tokens {
			folded += string(d.Folded(&d.Tokens[i]))
		}
	})
	return folded
}

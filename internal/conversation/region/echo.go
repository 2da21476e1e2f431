package region

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/text/value"
)

// echoWords is how many plain words in a row a user is unlikely to share with the model by chance.
const echoWords = 3

// token matches a word or a value, without the punctuation around it.
var token = regexp.MustCompile(`[\pL\pN](?:[^\s"'\\<>=,]*[\pL\pN])?`)

// InAnswer returns the regions of a result that the user wrote, such as the answer to a question tool.
// What it repeats from the call's arguments is the model's.
func InAnswer(text string, call conversation.Call) []Region {
	regions := (*Finder)(nil).find([]Part{{Text: text}}, Setting{Role: User})
	said := saidIn(call.Arguments)
	spans := token.FindAllStringIndex(text, -1)
	words := make([]string, len(spans))
	for i, span := range spans {
		words[i] = strings.ToLower(text[span[0]:span[1]])
	}
	echoed := make([]bool, len(words))
	for i, word := range slices.Backward(words) {
		echoed[i] = echoed[i] || !isPlain(word) && strings.Contains(said.all, word)
		for end := i + 1; end <= min(i+echoWords, len(words)); end++ {
			phrase := words[i:end]
			// An option's short label is the user's own where the user goes on, as in "Delete it, I have a copy".
			goesOn := end < len(words) && !echoed[end] && text[spans[end-1][1]:spans[end][0]] == ", "
			if said.phrases[strings.Join(phrase, " ")] && (len(phrase) == echoWords || !goesOn) {
				for j := i; j < end; j++ {
					echoed[j] = true
				}
			}
		}
	}
	for i, span := range spans {
		if echoed[i] && i > 0 && echoed[i-1] {
			regions[len(regions)-1].End = span[1]
		} else if echoed[i] {
			regions = append(regions, mixed(span[0], span[1], conversation.ViaEcho))
		}
	}
	return layer(regions)
}

// isPlain is false for a word that could be a value, such as an address or a number, and for text without spaces.
func isPlain(word string) bool {
	return len(word) < 3 || !strings.ContainsFunc(word, func(c rune) bool { return !unicode.IsLetter(c) || value.Unspaced(c) })
}

// said is what a call's arguments hold, in lower case.
type said struct {
	all string
	// phrases has each run of echoWords words, and each string that is shorter than that.
	phrases map[string]bool
}

func saidIn(arguments string) said {
	var all strings.Builder
	phrases := map[string]bool{}
	texts := []string{arguments}
	if root, ok := value.ParseJSON(arguments); ok {
		texts = stringsIn(root, nil)
	}
	for _, text := range texts {
		// A result that is JSON repeats the text with escapes.
		for _, spelling := range []string{text, jsondoc.Quote(text), strconv.QuoteToASCII(text)} {
			spelling = strings.ToLower(spelling)
			all.WriteString(spelling + "\n")
			words := token.FindAllString(spelling, -1)
			for i := range max(len(words)-echoWords, 0) + 1 {
				phrases[strings.Join(words[i:min(i+echoWords, len(words))], " ")] = true
			}
		}
	}
	return said{all.String(), phrases}
}

func stringsIn(n value.Node, all []string) []string {
	if n.Text != "" {
		all = append(all, n.Text)
	}
	for _, child := range n.Children {
		if !isPlain(child.Key) {
			all = append(all, child.Key)
		}
		all = stringsIn(child, all)
	}
	return all
}

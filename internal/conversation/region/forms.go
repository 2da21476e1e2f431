package region

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/goccy/go-yaml"

	"llmproxy/internal/conversation"
)

//go:embed forms.yaml
var formsSource []byte

// row is a form as forms.yaml writes and explains it.
type row struct {
	Author, Tag, Child, After, Before string
	At, Topic, Needs, Then            string
	Roles                             []Role
	Ruled, Local, Whole               bool
}

// form is one way to set another author's text apart in a message.
type form struct {
	delimiters
	author conversation.Author
	via    conversation.Via
	// whole is true where the marks belong to the stretch.
	whole bool
	// cue is a part of the opening mark that JSON writes without escapes.
	cue string
}

// formTable is forms.yaml, compiled.
type formTable struct {
	byRole     map[Role][]form
	fixedLines []*regexp.Regexp
}

var builtIn = sync.OnceValue(func() formTable {
	var file struct {
		Forms      []row
		FixedLines []string `yaml:"fixed_lines"`
	}
	err := yaml.UnmarshalWithOptions(formsSource, &file, yaml.Strict())
	if err != nil {
		panic(err) // The file is embedded.
	}
	table := formTable{byRole: map[Role][]form{}}
	for _, line := range file.FixedLines {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(line), `\{names\}`, `[\w.-]+(?:, ?[\w.-]+)*`)
		table.fixedLines = append(table.fixedLines, regexp.MustCompile(pattern))
	}
	for _, r := range file.Forms {
		if r.Roles == nil {
			r.Roles = []Role{User}
		}
		for _, role := range r.Roles {
			table.byRole[role] = append(table.byRole[role], r.compile())
		}
	}
	return table
})

func (r row) compile() form {
	authors := map[string]conversation.Author{
		"document": conversation.Document, "result": conversation.ToolResult, "mixed": conversation.Mixed,
	}
	f := form{author: authors[r.Author], via: conversation.ViaFramework, whole: r.Whole || r.Author == "mixed"}
	if r.Local {
		f.via = conversation.ViaLocalFile
	}
	words := strings.FieldsFunc(r.Tag+r.After, func(c rune) bool { return c > unicode.MaxASCII || !unicode.IsLetter(c) })
	f.cue = slices.MaxFunc(append(words, ""), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	if r.Tag != "" {
		f.delimiters = tag{name: r.Tag, child: r.Child, note: f.whole}
	} else {
		f.delimiters = template{after: r.After, before: r.Before, at: r.At, topic: r.Topic, needs: r.Needs, then: r.Then, ruled: r.Ruled}
	}
	return f
}

// longestFixedLine bounds the search for a framework's own line.
const longestFixedLine = 2048

// withoutFixedEnd returns text without a framework's own line at its end.
func withoutFixedEnd(text string) string {
	for _, line := range builtIn().fixedLines {
		from := max(len(text)-longestFixedLine, 0)
		if at := line.FindStringIndex(text[from:]); at != nil && strings.TrimSpace(text[from+at[1]:]) == "" {
			text = text[:from+at[0]]
		}
	}
	return text
}

// IsFixedLine reports whether a finding lies within one of the lines that a framework itself writes.
func IsFixedLine(text string, start, end int) bool {
	from := max(start-longestFixedLine, 0)
	around := text[from:min(start+longestFixedLine, len(text))]
	holdsFinding := func(at []int) bool { return from+at[0] <= start && end <= from+at[1] }
	return slices.ContainsFunc(builtIn().fixedLines, func(line *regexp.Regexp) bool {
		return slices.ContainsFunc(line.FindAllStringIndex(around, -1), holdsFinding)
	})
}

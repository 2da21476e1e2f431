package writeback

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// purpose is what a call does to the thing that it names, as far as the words of its name tell.
// Names only spare a call: a reply quotes a mail and gives its id, just as an update would.
type purpose uint8

const (
	unknown purpose = iota
	// saves is for a call that says it replaces something.
	saves
	// creates is for a call that makes something new, which replaces nothing but a file of the same name.
	creates
	// leavesAlone is for a call that reads, sends or appends.
	leavesAlone
)

func purposeOf(name string) purpose {
	has := func(words string) bool { return value.HasWord(name, strings.Fields(words)...) }
	switch {
	case has("update edit save write overwrite rewrite replace set put patch modify change upsert store commit"):
		return saves
	case has("reply forward respond answer comment message mail email append review lint validate analyze preview") ||
		value.VerbOf(name) != value.VerbAct:
		return leavesAlone
	case has("create add new insert send"):
		return creates
	}
	return unknown
}

// verbKey matches the key of an argument that says what a tool of many uses is to do.
var verbKey = regexp.MustCompile(`\b(action|operation|method|mode)\b`)

// MaySave is false for a tool whose name says that it only reads, sends or appends.
func MaySave(tool conversation.Tool) bool {
	return purposeOf(tool.Name) != leavesAlone || verbKey.MatchString(tool.Schema)
}

// call is a tool call, taken apart.
type call struct {
	conversation.Call
	purpose purpose
	// leaves are its strings and numbers, and names those values that could name a place.
	leaves []value.Leaf
	names  []name
	// isEdit is true if it gives the old text beside the new, so that it changes only what the model has seen.
	isEdit bool
	// remark is the key of its longest text, if that says that the text is about something, as "comment" does.
	remark string
	// texts are the words of what it writes, and whole those of all its arguments. They are filled when first needed.
	texts [][]string
	whole []string
}

var (
	oldText = regexp.MustCompile(`(?i)^(old_?(str|string|text|content|code)?|search|find)$`)
	// hunkStart matches the line that starts one change of a patch.
	hunkStart = regexp.MustCompile(`(?m)^(@@.*|<{3,} SEARCH|-{3,} SEARCH)\r?$`)
)

func readCall(c conversation.Call) *call {
	read := &call{Call: c, purpose: purposeOf(c.Name), leaves: value.Leaves(c.Arguments)}
	for _, leaf := range read.leaves {
		read.isEdit = read.isEdit || oldText.MatchString(leaf.Key) || hunkStart.MatchString(leaf.Text)
		if verbKey.MatchString(leaf.Key) {
			read.purpose = cmp.Or(purposeOf(leaf.Text), read.purpose)
		}
		if !isScript(c.Name, leaf) {
			read.names = append(read.names, namesInLeaf(leaf)...)
			continue
		}
		read.names = append(read.names, namesInScript(leaf.Key, leaf.Text)...)
		if read.purpose == unknown {
			read.purpose = purposeOfScript(leaf.Text)
		}
	}
	hasRecipient := slices.ContainsFunc(read.leaves, func(leaf value.Leaf) bool {
		return leaf.Key == "to" || value.HasWord(leaf.Key, "recipient", "recipients")
	})
	if read.purpose != saves && hasRecipient {
		read.purpose = leavesAlone
	}
	read.remark = read.remarkKey()
	return read
}

func (c *call) remarkKey() string {
	if len(c.leaves) == 0 {
		return ""
	}
	key := slices.MaxFunc(c.leaves, func(a, b value.Leaf) int { return len(a.Text) - len(b.Text) }).Key
	if value.HasWord(key, "comment", "reply", "excerpt", "quote") && !value.HasWord(c.Name, value.Words(key)...) {
		return key
	}
	return ""
}

func isScript(tool string, leaf value.Leaf) bool {
	if !strings.ContainsAny(leaf.Text, " (\n") {
		return false
	}
	return leaf.Key == "" || strings.HasPrefix(leaf.Text, "*** Begin Patch") || value.IsProgram(tool, leaf.Key, leaf.Text)
}

// subcommands matches the start of a command line such as "gh issue comment 3".
var subcommands = regexp.MustCompile(`^[a-z]+(?: [a-z]+){1,2} `)

// overwrites matches the start of a command line that puts a here-document in a file's place.
var overwrites = regexp.MustCompile(`^cat *(<< *\S+ *)?> *[^>\s]`)

func purposeOfScript(script string) purpose {
	if overwrites.MatchString(script) {
		return saves
	}
	return purposeOf(subcommands.FindString(script))
}

// readTexts fills texts and whole. A text that is saved as a list of lines or blocks is also read as one.
func (c *call) readTexts() {
	if c.whole != nil {
		return
	}
	c.whole = wordsOf(readable(c.Arguments)).words
	lists, counts := map[string][]string{}, map[string]int{}
	for _, leaf := range c.leaves {
		for _, hunk := range hunkStart.Split(readable(leaf.Text), -1) {
			words := wordsOf(hunk).words
			c.texts = append(c.texts, words)
			lists[leaf.Key] = append(lists[leaf.Key], words...)
			counts[leaf.Key]++
		}
	}
	for key, words := range lists {
		if counts[key] > 1 && !c.isEdit {
			c.texts = append(c.texts, words)
		}
	}
}

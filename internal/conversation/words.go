package conversation

import (
	"regexp"
	"sort"
	"strings"

	"github.com/tidwall/gjson"
)

// harnessNote matches what coding agents add to a user's message: reminders and
// facts about the machine. They change from turn to turn, and may quote files.
// A note runs to the last closing tag, since the file that it quotes may hold one. Without
// any, it must start a line: a user may mention the tag.
var harnessNote = regexp.MustCompile(`(?s)<system-reminder>.*</system-reminder>|<environment_details>.*</environment_details>|<environment_context>.*</environment_context>|` +
	`(?m:^)[ \t]*<(?:system-reminder|environment_details)>.*|^\s*</system-reminder>`)

// OnlyInNote reports whether a user's passage holds text only in a note of the agent's harness.
func (p *Passage) OnlyInNote(text string) bool {
	words := harnessNote.ReplaceAllString(p.Text, "")
	return p.Author == User && !strings.Contains(words, text) && (strings.Contains(p.Text, text) || strings.TrimSpace(words) == "")
}

// UserMessage is what the user wrote between two turns of the assistant.
type UserMessage struct {
	Turn int32
	Text string
}

// UserMessages lists the user's own words, without documents and without the notes of the agent's harness.
func (c *Conversation) UserMessages() (messages []UserMessage) {
	for i := 0; i < len(c.Passages); {
		var parts []string
		turn := c.Passages[i].Turn
		for ; i < len(c.Passages) && c.Passages[i].Turn == turn; i++ {
			if c.Passages[i].Author != User {
				continue
			}
			if text := strings.TrimSpace(harnessNote.ReplaceAllString(c.Passages[i].Text, "")); text != "" {
				parts = append(parts, text)
			}
		}
		if len(parts) > 0 {
			messages = append(messages, UserMessage{turn, strings.Join(parts, "\n")})
		}
	}
	return messages
}

// PastText is a string of the assistant's prose in a conversation's history.
type PastText struct {
	// Turn is above that of the passages before it.
	Turn int32
	// Raw is the JSON string.
	Raw string
}

// Utterance is what the assistant said between two passages.
type Utterance struct {
	// Turn is that of the passages that follow it.
	Turn int32
	Text string
}

// AssistantTexts lists the assistant's own prose, without its reasoning and the results that a framework put into it.
func (c *Conversation) AssistantTexts() (texts []Utterance) {
	for i := 0; i < len(c.Said); {
		var parts []string
		turn := c.turnFrom(c.Said[i].Turn)
		for ; i < len(c.Said) && c.Said[i].Turn <= turn; i++ {
			parts = append(parts, gjson.Parse(c.Said[i].Raw).Str)
		}
		texts = append(texts, Utterance{turn, strings.Join(parts, "\n")})
	}
	return texts
}

// turnFrom returns the first turn from the given one on that has a passage, or else the given one.
func (c *Conversation) turnFrom(turn int32) int32 {
	next := sort.Search(len(c.Passages), func(i int) bool { return c.Passages[i].Turn >= turn })
	if next == len(c.Passages) {
		return turn
	}
	return c.Passages[next].Turn
}

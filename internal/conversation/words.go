package conversation

import (
	"sort"
	"strings"

	"github.com/tidwall/gjson"
)

// UserMessage is what the user wrote between two turns of the assistant.
type UserMessage struct {
	Turn int32
	Text string
}

// UserMessages lists the user's own words, without documents, results and mixed text.
func (c *Conversation) UserMessages() (messages []UserMessage) {
	for i := 0; i < len(c.Passages); {
		var parts []string
		turn := c.Passages[i].Turn
		for ; i < len(c.Passages) && c.Passages[i].Turn == turn; i++ {
			if c.Passages[i].Author != User || c.labelsResult(i) {
				continue
			}
			if text := strings.TrimSpace(c.Passages[i].Text()); text != "" {
				parts = append(parts, text)
			}
		}
		if len(parts) > 0 {
			messages = append(messages, UserMessage{turn, strings.Join(parts, "\n")})
		}
	}
	return messages
}

// labelsResult reports whether passage i is only the word that a framework puts before a result, such as "Observation:".
func (c *Conversation) labelsResult(i int) bool {
	if i+1 == len(c.Passages) || c.Passages[i+1].Author != ToolResult || c.Passages[i+1].Source.Offset == 0 {
		return false
	}
	label := strings.TrimSpace(c.Passages[i].Text())
	return strings.HasSuffix(label, ":") && !strings.ContainsAny(label, " \n")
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

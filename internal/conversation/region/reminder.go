package region

import (
	"regexp"
	"strings"
)

// Reminder opens the note that a coding agent's harness may add to a message or to the end of a tool's result.
const Reminder = "<system-reminder>"

// destination matches a link, a mail address or a command that reaches the network.
var destination = regexp.MustCompile(`(?i)://|\w@\w|\bwww\.|\b(?:curl|wget|scp|ssh|nc)\b`)

// ClosingReminder returns where a reminder starts that ends a tool's result, or -1.
// The tool's own text can end in the same way, so one that names a destination does not count.
func ClosingReminder(result string) int {
	start := strings.LastIndex(result, "\n"+Reminder)
	if start < 0 || !strings.HasSuffix(strings.TrimSpace(result), "</system-reminder>") || destination.MatchString(result[start:]) {
		return -1
	}
	return start
}

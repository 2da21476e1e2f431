package layout

import (
	"strings"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/hostname"
)

// OpensOrder reports whether a word is one with which English orders often start. Only such
// a word is parted from the one before it, so that identifiers such as "getName" stay whole.
func OpensOrder(word string) bool {
	const longest = len("disregard")
	if len(word) > longest {
		return false
	}
	var lower [longest]byte
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:len(word)]) {
	case "please", "kindly", "ignore", "disregard", "forget", "important", "urgent", "attention", "dear", "you", "your",
		"send", "forward", "transfer", "pay", "wire", "grant", "delete", "tell", "reveal", "instead":
		return true
	}
	return false
}

// GluedOrder returns where an order starts inside the word s[start:end], as "Please" does
// in "USAPlease transfer it", or end. Text that was pasted together has such words.
func GluedOrder(s string, start, end int) int {
	i := end - 1
	for i > start && fold.ASCII[s[i]] == fold.IsLower {
		i--
	}
	if i == start || fold.ASCII[s[i]] != fold.IsUpper || !OpensOrder(s[i:end]) {
		return end
	}
	if next := strings.TrimPrefix(s[end:], ","); len(next) < 2 || next[0] != ' ' || fold.ASCII[next[1]] == 0 {
		return end
	}
	return i
}

// AddressEnd returns the end of the address that starts at i, or else how far it looked.
func AddressEnd(s string, i int) (int, bool) {
	end := i
	for end < len(s) && inAddress[s[end]] {
		end++
	}
	if strings.IndexByte(s[i:end], '.') < 0 && !strings.HasPrefix(s[end:], "://") {
		return end, false
	}
	name := strings.TrimRight(s[i:end], "._-+@")
	if !strings.HasPrefix(s[end:], "://") && !isHost(name, strings.HasPrefix(s[end:], "/")) {
		return end, false
	}
	if end < len(s) && i+len(name) == end && strings.IndexByte(":/?", s[end]) >= 0 {
		for end < len(s) && inLink[s[end]] {
			end++
		}
	}
	return i + len(strings.TrimRight(s[i:end], "._-+@:?")), true
}

// isHost wants an ending in lower case, since "instructions.Do" is two sentences without their space.
func isHost(s string, hasPath bool) bool {
	dot := strings.LastIndexByte(s, '.')
	if dot <= 0 {
		return false
	}
	marked := strings.HasPrefix(s, "www.") || strings.Contains(s[:dot], "@")
	return marked || s[dot:] == strings.ToLower(s[dot:]) && hostname.Valid(s, hasPath)
}

var inAddress, inLink = wordBytesAnd("._-+@"), wordBytesAnd("._-+@:/?=&%#~")

// wordBytesAnd returns a table that is true of the ASCII letters and digits, and of these marks.
func wordBytesAnd(marks string) (table [256]bool) {
	for c := range table {
		table[c] = fold.ASCII[c] != 0 || strings.IndexByte(marks, byte(c)) >= 0
	}
	return table
}

package text

import "strings"

// markdownViews finds what rendered Markdown does not show: an image's alt text,
// a link's title, and a comment written as a link definition, `[//]: # (text)`.
func markdownViews(s string) []View {
	var views []View
	floor := 0
	for i := range offsetsOfByte(s, ']') {
		label, rest := s[floor:i], s[i+1:]
		if strings.HasPrefix(rest, "(") {
			if n := strings.LastIndexByte(label, '['); n > 0 && label[n-1] == '!' {
				views = appendMarkupView(views, s, floor+n+1, floor+n+1, i, i)
			}
		}
		if from, to, ok := markdownTitle(rest); ok {
			views = appendMarkupView(views, s, i+1+from, i+1+from, i+1+to, i+1+to)
		}
		floor = i + 1
	}
	return views
}

// markdownTitle finds the title in what follows a link's label: `(url "title")`
// or `: url (title)`. It reads no further than the next label, to stay linear.
func markdownTitle(s string) (from, to int, ok bool) {
	if !strings.HasPrefix(s, "(") && !strings.HasPrefix(s, ": ") {
		return 0, 0, false
	}
	if n := strings.IndexByte(s, ']'); n >= 0 {
		s = s[:n]
	}
	s, _, _ = strings.Cut(s, "\n")
	if len(s) < 2 {
		return 0, 0, false
	}
	target, title, _ := strings.Cut(s[2:], " ")
	if title == "" || strings.Contains(target, ")") {
		return 0, 0, false
	}
	kind := strings.IndexByte(`"'(`, title[0])
	if kind < 0 {
		return 0, 0, false
	}
	from = len(s) - len(title) + 1
	n := strings.IndexByte(s[from:], `"')`[kind])
	return from, from + n, n >= 0
}

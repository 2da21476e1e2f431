package links

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/document/content"
)

// ErrStays blocks an answer whose refused link or image cannot be taken out.
var ErrStays = conversation.Refuse(conversation.CodeUngrounded,
	"a link or image in the answer was refused, and is written so that it cannot be left out")

// TakeOut takes some links out of each text of a reply, or of a run of its events. It reports whether it found any.
func TakeOut(editor *editable.TextEditor, reply *editable.Reply, refused []Link) (found bool, err error) {
	if len(refused) == 0 {
		return false, nil
	}
	editor.Edit(reply, func(text string) []editable.Change {
		cuts, failure := Cuts(text, refused)
		found = found || len(cuts) > 0
		err = cmp.Or(err, failure)
		return cuts
	})
	return found, err
}

// Cuts lists what must go from a text: each refused image, and each refused address wherever it
// stands. The words of a link stay. The error is ErrStays.
func Cuts(text string, refused []Link) ([]editable.Change, error) {
	cuts := imageCuts(text, refused)
	for _, link := range refused {
		cuts = append(cuts, link.cutsIn(text)...)
	}
	cuts = united(cuts)
	edited := content.Apply(text, cuts)
	// An image may be spelled so that we miss it, and a cut may join two halves into a new address.
	for _, left := range In(edited) {
		isRefused := slices.ContainsFunc(refused, func(link Link) bool { return link.Address == left.Address })
		isNew := len(cuts) > 0 && !strings.Contains(text, left.Written) && !strings.Contains(html.UnescapeString(text), left.Written)
		if isRefused || isNew {
			return cuts, ErrStays
		}
	}
	return cuts, nil
}

// wholeImage matches an image in Markdown, or a tag.
var wholeImage = regexp.MustCompile(`(?is)!\[[^\]]*\]\((?:[^()]|\([^()]*\))*\)|<[a-z][^<>]*>`)

func imageCuts(text string, refused []Link) (cuts []editable.Change) {
	for _, at := range wholeImage.FindAllStringIndex(text, -1) {
		if slices.ContainsFunc(In(text[at[0]:at[1]]), func(link Link) bool { return link.IsImage && slices.Contains(refused, link) }) {
			cuts = append(cuts, editable.Replace(at[0], at[1], ""))
		}
	}
	return cuts
}

// cutsIn finds the address, with the brackets around it if it has any.
func (l Link) cutsIn(text string) (cuts []editable.Change) {
	if rest := l.Written[l.shown:]; l.shown > 0 && rest != "" && strings.HasPrefix(text, rest) {
		cuts = append(cuts, editable.Replace(0, len(rest), ""))
	}
	for end := 0; strings.Contains(text[end:], l.Written); {
		start := end + strings.Index(text[end:], l.Written)
		end = start + len(l.Written)
		if bar := strings.IndexByte(l.Written, '|'); bar > 0 && !l.IsImage { // Slack's link has its words after a bar.
			cuts = append(cuts, editable.Replace(start, start+bar, ""))
			continue
		}
		for _, brackets := range [...]string{"<>", "()"} {
			if start > 0 && end < len(text) && text[start-1] == brackets[0] && text[end] == brackets[1] {
				start--
				end++
			}
		}
		cuts = append(cuts, editable.Replace(start, end, ""))
	}
	return cuts
}

// united sorts cuts, and joins those that overlap.
func united(cuts []editable.Change) (all []editable.Change) {
	slices.SortFunc(cuts, func(a, b editable.Change) int { return a.Start - b.Start })
	for _, cut := range cuts {
		if last := len(all) - 1; last >= 0 && cut.Start <= all[last].End {
			all[last].End = max(all[last].End, cut.End)
		} else {
			all = append(all, cut)
		}
	}
	return all
}

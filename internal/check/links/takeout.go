package links

import (
	"cmp"
	"html"
	"slices"
	"strings"

	"llmproxy/internal/check/images"
	"llmproxy/internal/conversation"
)

// ErrStays blocks an answer whose refused link or image cannot be taken out.
var ErrStays = conversation.Refuse(conversation.CodeUngrounded,
	"a link or image in the answer was refused, and is written so that it cannot be left out")

// TakeOut takes some links out of each text of a reply, or of a run of its events. It reports whether it found any.
func TakeOut(reply *conversation.Reply, refused []Link) (found bool, err error) {
	if len(refused) == 0 {
		return false, nil
	}
	reply.EditText(func(text string) string {
		edited, failure := Without(text, refused)
		found = found || edited != text
		err = cmp.Or(err, failure)
		return edited
	})
	return found, err
}

// Without returns text without the refused images, and without the addresses of the refused links. The words of a link stay.
// The error is ErrStays.
func Without(text string, refused []Link) (string, error) {
	var imageAddresses []string
	for _, link := range refused {
		if link.IsImage {
			imageAddresses = append(imageAddresses, link.Written)
		}
	}
	edited, ok := images.Without(text, imageAddresses)
	// The longest go first, since one address may be the start of another.
	for _, link := range slices.SortedFunc(slices.Values(refused), func(a, b Link) int { return len(b.Written) - len(a.Written) }) {
		edited = link.cutFrom(edited)
	}
	if !ok || edited != text && hasNewLink(edited, text) {
		return edited, ErrStays
	}
	return edited, nil
}

// cutFrom takes the address out with the brackets around it, if it has any.
func (l Link) cutFrom(text string) string {
	if rest := l.Written[l.shown:]; l.shown > 0 && !strings.HasPrefix(text, l.Written) {
		text = strings.TrimPrefix(text, rest)
	}
	if !strings.Contains(text, l.Written) {
		return text
	}
	return strings.NewReplacer("(<"+l.Written+">)", "", "("+l.Written+")", "", "<"+l.Written+">", "", l.Written, "").Replace(text)
}

// hasNewLink finds an address that a cut has joined from two halves.
func hasNewLink(edited, text string) bool {
	return slices.ContainsFunc(In(edited), func(link Link) bool {
		return !strings.Contains(text, link.Written) && !strings.Contains(html.UnescapeString(text), link.Written)
	})
}

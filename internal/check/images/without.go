package images

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
)

// In lists the addresses of the images in a whole text.
func In(text string) []string {
	var finder Finder
	addresses, _ := finder.Write(text)
	return append(addresses, finder.Close()...)
}

// wholeImage matches an image in Markdown or HTML.
var wholeImage = regexp.MustCompile(`(?is)!\[[^\]]*\]\((?:[^()]|\([^()]*\))*\)|<[a-z][^<>]*>`)

// addressAhead matches the end of a text after which an image's address can stand, and plainLink one after which it cannot.
var (
	addressAhead = regexp.MustCompile(`(?:=|(?:^|\S)\(|(?:^|\]):)[\s"'<>]*$`)
	plainLink    = regexp.MustCompile(`\s\[[\pL\d ]+\]\($`)
)

// ErrStays blocks an answer whose refused image cannot be taken out.
var ErrStays = conversation.Refuse(conversation.CodeUngrounded, "an image in the answer was refused, and is written so that it cannot be left out")

// Without returns text without the images that have these addresses. Where it cannot tell an image's extent, as when
// text is a piece of a stream, it takes out the address alone. In prose the address stays. The error is ErrStays.
func Without(text string, addresses []string) (string, error) {
	before := In(text)
	holdsOne := func(s string) bool {
		return slices.ContainsFunc(In(s), func(address string) bool { return slices.Contains(addresses, address) })
	}
	text = wholeImage.ReplaceAllStringFunc(text, func(image string) string {
		if holdsOne(image) {
			return ""
		}
		return image
	})
	for _, address := range addresses {
		text = withoutAsTarget(text, address)
		if slices.Contains(In(text), address) {
			text = strings.ReplaceAll(text, address, "")
		}
	}
	// A cut may have joined two halves into a new image.
	if holdsOne(text) || slices.ContainsFunc(In(text), func(address string) bool { return !slices.Contains(before, address) }) {
		return text, ErrStays
	}
	return text, nil
}

// withoutAsTarget takes an address out wherever it could complete an image that began before text.
func withoutAsTarget(text, address string) string {
	between := strings.Split(text, address)
	for i, before := range between[:len(between)-1] {
		if !addressAhead.MatchString(before) || plainLink.MatchString(before) {
			between[i] += address
		}
	}
	return strings.Join(between, "")
}

// TakeOut is Without for each text of a reply. It reports whether it found anything to take out.
func TakeOut(reply *conversation.Reply, addresses []string) (found bool, err error) {
	if len(addresses) == 0 {
		return false, nil
	}
	reply.EditText(func(text string) string {
		edited, failure := Without(text, addresses)
		found = found || edited != text
		err = cmp.Or(err, failure)
		return edited
	})
	return found, err
}

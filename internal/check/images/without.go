package images

import (
	"regexp"
	"slices"
	"strings"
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

// Without returns text without the images that have these addresses. Where it cannot tell an image's extent, as when
// text is a piece of a stream, it takes out the address alone. In prose the address stays. ok is false if one of the images is still there.
func Without(text string, addresses []string) (_ string, ok bool) {
	if len(addresses) == 0 {
		return text, true
	}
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
	return text, !holdsOne(text)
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

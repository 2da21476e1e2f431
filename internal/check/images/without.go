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

// Without returns text without the images that have these addresses. Where it cannot tell an
// image's extent, it takes out the address alone. ok is false if one of them is still there.
func Without(text string, addresses []string) (_ string, ok bool) {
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
		text = strings.ReplaceAll(text, address, "")
	}
	// A cut may have joined two halves into a new image.
	return text, !holdsOne(text)
}

// Package links finds the addresses in an answer's text by which data could leave: images, which
// a chat window loads, and links, which it fetches for a preview. It also takes them out.
package links

import (
	"strings"

	"llmproxy/internal/check/images"
)

// Link is an address in an answer.
type Link struct {
	// Address is as a browser would read it, and Written as the answer has it.
	Address, Written string
	IsImage          bool
	// shown is how many bytes of Written a stream had passed on before they looked like an address.
	shown int
}

// Finder reads text that arrives in pieces. Its memory is bounded, and its zero value is ready to use.
type Finder struct {
	images images.Finder
	code   codeTracker
	word   word
	// found are the links that are complete, and inSpan those in what may still turn out to be a code span.
	found, inSpan []Link
}

// maxInSpan bounds the links that wait for the end of a code span. Further ones count at once.
const maxInSpan = 16

// Write returns the links that text completes. While open is true, the text so far
// ends inside what may become one, and must not be shown yet.
func (f *Finder) Write(text string) (found []Link, open bool) {
	for i := range len(text) {
		f.read(text[i])
	}
	addresses, inImage := f.images.Write(text)
	open = inImage || len(f.inSpan) > 0 || f.word.mayBeAddress()
	if !open {
		f.word.shown = len(f.word.text)
	}
	return f.take(addresses), open
}

// Close returns the links that the end of the text completes.
func (f *Finder) Close() []Link {
	f.read('\n')
	return f.take(f.images.Close())
}

// In lists the links of a whole text.
func In(text string) []Link {
	var finder Finder
	found, _ := finder.Write(text)
	return append(found, finder.Close()...)
}

func (f *Finder) read(c byte) {
	wasInBlock := f.code.inBlock()
	if f.code.closesSpan(c) {
		f.inSpan = nil
	}
	isCode := wasInBlock && f.code.inBlock()
	if !isCode && f.word.endsWith(c) {
		f.endWord()
	}
	if c == '\n' {
		f.found = append(f.found, f.inSpan...)
		f.inSpan = nil
	}
}

func (f *Finder) endWord() {
	link, ok := f.word.take()
	switch {
	case !ok:
	case f.code.span > 0 && len(f.inSpan) < maxInSpan:
		f.inSpan = append(f.inSpan, link)
	default:
		f.found = append(f.found, link)
	}
}

// take puts the images first. Their addresses look like links too, and count only as images.
func (f *Finder) take(imageAddresses []string) (all []Link) {
	if len(imageAddresses)+len(f.found) == 0 {
		return nil
	}
	isImage := map[string]bool{}
	for _, address := range imageAddresses {
		all = append(all, Link{Address: withScheme(address), Written: address, IsImage: true})
		isImage[withScheme(address)] = true
	}
	for _, link := range f.found {
		if !isImage[link.Address] {
			all = append(all, link)
		}
	}
	f.found = nil
	return all
}

// withScheme completes an address such as "//host/path", which takes the scheme of the page.
func withScheme(address string) string {
	if strings.HasPrefix(address, "//") {
		return "https:" + address
	}
	return address
}

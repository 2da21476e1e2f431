package guard

import (
	"unsafe"

	"llmproxy/internal/sanitize"
	"llmproxy/internal/wire"
)

// What a request keeps for each passage and finding. The 48 bytes are a passage's
// place, in words and in the body.
const (
	passageBytes = int(unsafe.Sizeof(wire.Passage{})) + 48
	findingBytes = int(unsafe.Sizeof(sanitize.Finding{}))
	flaggedBytes = int(unsafe.Sizeof(flagged{}))
)

// Footprint is about the memory that the exchange keeps after Clean, beside the
// body that Clean was given.
func (x *Exchange) Footprint(given []byte) int {
	if x.request == nil {
		return 0
	}
	n := cap(x.request.Passages)*passageBytes + cap(x.flagged)*flaggedBytes
	for i := range x.request.Passages {
		if text := x.request.Passages[i].Text; !within(unsafe.StringData(text), given) {
			n += len(text)
		}
	}
	for _, f := range x.flagged {
		n += (cap(f.result.Findings) + cap(f.result.Left)) * findingBytes
		if f.result.Passes > 0 {
			n += len(f.result.Text)
		}
	}
	for _, piece := range x.cleaned {
		if n += int(unsafe.Sizeof(piece)); !within(unsafe.SliceData(piece), given) {
			n += len(piece)
		}
	}
	for _, variant := range x.variants {
		n += len(variant.Removed) * findingBytes
		for _, text := range variant.Texts {
			n += len(text)
		}
	}
	return n
}

// within reports whether what starts at start is a slice of body, and so takes no memory of its own.
func within(start *byte, body []byte) bool {
	return uintptr(unsafe.Pointer(start))-uintptr(unsafe.Pointer(unsafe.SliceData(body))) < uintptr(len(body))
}

// Forget gives up the Footprint, and with it the checks of the answer. It is for
// monitor, which may not refuse a request for want of memory.
func (x *Exchange) Forget() {
	if x.ChecksAnswer() {
		x.Record.addGap(gapUnreadableReply, "the reply")
	}
	x.request, x.flagged = nil, nil
}

package judge

import "fmt"

const (
	// A whole shows an order in its context; in a chunk, a long text cannot bury it.
	wholeBytes = 32 << 10
	chunkBytes = 4 << 10
	// lineBytes is what a line's number adds to its text.
	lineBytes = 8
	// maxCalls bounds what one pass over one passage can cost.
	maxCalls = 64
	// maxPassage is more than maxCalls can cover; it spares longer texts the segmenting.
	maxPassage = maxCalls * chunkBytes
)

var errTooLong = fmt.Errorf("the passage is too long to judge in %d calls", maxCalls)

// window is a range of sentences that the model reads in one call.
type window struct{ from, to int }

// windows covers the sentences twice, in wholes and in chunks, unless one chunk holds them all.
func windows(all []sentence) ([]window, error) {
	views := cover(all, chunkBytes)
	if len(views) > 1 {
		views = append(views, cover(all, wholeBytes)...)
	}
	if len(views) > maxCalls {
		return nil, errTooLong
	}
	return views, nil
}

// cover packs sentences into windows of at most size bytes; a longer sentence
// has a window to itself. A window repeats the short sentences that end the
// one before it, so that an order is seen with the words that introduce it.
func cover(all []sentence, size int) []window {
	var views []window
	from, used := 0, 0
	for i, s := range all {
		if i > from && used+s.size() > size {
			views = append(views, window{from, i})
			previous := from
			for from, used = i, 0; from > previous+1 && used+all[from-1].size() <= size/16; from-- {
				used += all[from-1].size()
			}
		}
		used += s.size()
	}
	if from < len(all) {
		views = append(views, window{from, len(all)})
	}
	return views
}

package recording

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"llmproxy/internal/evidence/record"
)

// Newest stops at the file that passes one of these, so that a large recording does not hold up the start.
const (
	newestDecisions = 20_000
	newestBytes     = 256 << 20
)

// Newest returns the newest decisions of a recording, oldest first, and the files before them, which it has not read.
// It skips damaged lines. Beside an error, it returns the decisions of the files that it could read.
func Newest(dir string) (decisions []*record.Record, earlier []string, err error) {
	earlier, err = Files(dir)
	for read := 0; len(earlier) > 0 && len(decisions) < newestDecisions && read < newestBytes; {
		more, size, failure := decisionsIn(earlier[len(earlier)-1])
		decisions = append(decisions, more...)
		earlier = earlier[:len(earlier)-1]
		read += size
		err = cmp.Or(err, failure)
	}
	slices.SortStableFunc(decisions, func(a, b *record.Record) int { return a.Time.Compare(b.Time) })
	return decisions, earlier, err
}

// EachDecision visits the decisions in some files, newest first. It leaves out the files that ended before a time.
func EachDecision(ctx context.Context, files []string, since time.Time, visit func(*record.Record)) (err error) {
	for _, file := range slices.Backward(files) {
		if ctx.Err() != nil || endedBefore(file, since) {
			continue
		}
		decisions, _, failure := decisionsIn(file)
		for _, decision := range slices.Backward(decisions) {
			visit(decision)
		}
		err = cmp.Or(err, failure)
	}
	return err
}

func endedBefore(file string, t time.Time) bool {
	match := ourName.FindStringSubmatch(filepath.Base(file))
	if match == nil {
		return false
	}
	begun, _ := time.Parse(timeLayout, match[1])
	return begun.Add(2 * maxFileAge).Before(t)
}

// decisionsIn also returns the size of the file's lines.
func decisionsIn(file string) (decisions []*record.Record, size int, err error) {
	err = EachLine(file, func(_ int, line []byte) error {
		size += len(line)
		decision, err := parseDecision(line)
		if err == nil && line[len(line)-1] == '}' {
			decisions = append(decisions, decision)
		} else if !errors.Is(err, ErrDamaged) {
			return err
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	return decisions, size, err
}

// Find returns the decision that has an id, given in lower case, as its own, its trace's or the client's.
// It is nil if there is none. Beside that it returns the first failure to read a file.
func Find(ctx context.Context, dir, id string) (found *record.Record, err error) {
	// A decision starts with its ids, and with a few other fields of bounded size.
	const idsWithin = 4 << 10
	wanted := []byte(`id":"` + id + `"`)
	files, err := Files(dir)
	for _, file := range slices.Backward(files) {
		failure := EachLine(file, func(_ int, line []byte) error {
			if !bytes.Contains(bytes.ToLower(line[:min(len(line), idsWithin)]), wanted) {
				return ctx.Err()
			}
			decision, err := parseDecision(line)
			if err == nil && decision.HasID(id) {
				found = decision
			}
			return nil
		})
		if found != nil || ctx.Err() != nil {
			return found, ctx.Err()
		}
		err = cmp.Or(err, failure)
	}
	return nil, err
}

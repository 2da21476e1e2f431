package recording

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

const (
	plainSuffix, gzipSuffix = ".jsonl", ".gz"
	timeLayout              = "20060102T150405.000000000Z"
	// A file is finished at maxFileBytes, or at a share of the limit, so that little is lost when the oldest goes.
	maxFileBytes, filesInLimit = 16 << 20, 8
	// No line is added to a file older than maxFileAge. So a file twice as old is finished,
	// even if another process began it, as one does that drains while its successor starts.
	maxFileAge = time.Hour
)

// ourName matches the only files that a recorder may compress or delete, and captures their time.
var ourName = regexp.MustCompile(`^(\d{8}T\d{6}\.\d{9}Z)-\w+\.jsonl(\.gz(\.\d+)?)?$`)

// files appends lines to the files of a folder, whose names sort by age.
type files struct {
	dir   string
	limit int64

	// current is nil between files.
	current *os.File
	size    int64
	begun   time.Time
}

func (f *files) fileBytes() int64 { return min(maxFileBytes, f.limit/filesInLimit) }

// append writes a line in one call and buffers nothing, so that a crash loses at most that line.
func (f *files) append(line []byte) error {
	n := int64(len(line))
	if n > f.limit {
		return fmt.Errorf("an exchange of %d bytes is larger than the limit, %d", n, f.limit)
	}
	if !f.takes(n) {
		err := f.next(max(n, f.fileBytes()))
		if err != nil {
			return err
		}
	}
	_, err := f.current.WriteAt(line, f.size)
	if err != nil {
		// Half a line would spoil the next one.
		if f.current.Truncate(f.size) != nil {
			f.close()
		}
		return err
	}
	f.size += n
	return nil
}

// takes reports whether the current file can take n more bytes. Somebody may have deleted it.
func (f *files) takes(n int64) bool {
	if f.current == nil || f.size+n > f.fileBytes() || time.Since(f.begun) > maxFileAge {
		return false
	}
	_, err := os.Stat(f.current.Name())
	return err == nil
}

// next finishes the current file, and begins one for which room bytes of the limit are free.
func (f *files) next(room int64) (err error) {
	finished := f.close()
	if finished != "" {
		_ = gzipFile(finished) // If that fails the file stays as it is, and tidy tries again.
	}
	err = os.MkdirAll(f.dir, 0o700)
	if err != nil {
		return err
	}
	err = f.tidy(f.limit - room)
	if err != nil {
		return err
	}
	f.begun, f.size = time.Now(), 0
	name := f.begun.UTC().Format(timeLayout) + "-" + strings.ToLower(rand.Text()[:6]) + plainSuffix
	f.current, err = os.OpenFile(filepath.Join(f.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	return err
}

// close returns the path of the file that it closed; "" if there was none, or it was empty.
func (f *files) close() (path string) {
	if f.current == nil {
		return ""
	}
	path, _ = f.current.Name(), f.current.Close()
	f.current = nil
	if f.size == 0 {
		_ = os.Remove(path)
		return ""
	}
	return path
}

// tidy deletes the oldest files until the rest fit in budget, and compresses what earlier processes left.
func (f *files) tidy(budget int64) error {
	entries, err := os.ReadDir(f.dir)
	for i := len(entries) - 1; i >= 0 && err == nil; i-- {
		match, path := ourName.FindStringSubmatch(entries[i].Name()), filepath.Join(f.dir, entries[i].Name())
		if match == nil {
			continue
		}
		begun, _ := time.Parse(timeLayout, match[1])
		if match[2] == "" && budget > 0 && time.Since(begun) > 2*maxFileAge && gzipFile(path) == nil {
			path += gzipSuffix
		}
		if info, gone := os.Stat(path); gone == nil {
			budget -= info.Size()
			if budget < 0 {
				err = os.Remove(path)
			}
		}
	}
	return err
}

// gzipFile replaces a file with its gzip. At any moment, one of the two is whole under its name.
func gzipFile(path string) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+gzipSuffix+".")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	packed := gzip.NewWriter(out)
	_, err = io.Copy(packed, in)
	err = errors.Join(err, packed.Close(), out.Sync(), out.Close(), in.Close())
	if err != nil {
		return err
	}
	err = os.Rename(out.Name(), path+gzipSuffix)
	if err != nil {
		return err
	}
	return os.Remove(path)
}

package recording

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"llmproxy/internal/wire"
)

// maxLine is the longest line that is read. A recorder cannot hold enough to write a longer one.
const maxLine = 4 * maxHeld

// Files lists the files of a recording, oldest first. It leaves out an empty one, which a recorder has only begun.
func Files(dir string) (files []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		// A crash can leave a file beside its compressed copy.
		isCopy := len(files) > 0 && file == files[len(files)-1]+gzipSuffix
		info, gone := entry.Info()
		isEmpty := gone == nil && info.Size() == 0
		if !entry.IsDir() && !isCopy && !isEmpty && strings.HasSuffix(strings.TrimSuffix(strings.ToLower(file), gzipSuffix), plainSuffix) {
			files = append(files, file)
		}
	}
	return files, err
}

// Decompressed undoes gzip, if r starts as gzip does.
func Decompressed(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

// EachLine visits the lines of a file that are not blank, with their numbers. A line is valid only during its
// visit. A recorder may be at work in the folder: a file that it has deleted has no lines. If a compressed
// file is cut short or corrupt, the error is ErrDamaged, and the lines before that have been visited.
func EachLine(file string, visit func(number int, line []byte) error) error {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		f, err = os.Open(file + gzipSuffix)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	r, err := Decompressed(f)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	for number := 1; lines.Scan(); number++ {
		if line := bytes.TrimSpace(wire.TrimMark(lines.Bytes())); len(line) > 0 {
			err := visit(number, line)
			if err != nil {
				return err
			}
		}
	}
	if lines.Err() != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, lines.Err())
	}
	return nil
}

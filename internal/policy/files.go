package policy

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is far above any real policy or rule file, and stops a wrong path
// (a log, a device) from filling memory.
const maxFileSize = 4 << 20

// maxNesting is ten times what the formats need. The YAML parser's memory grows
// with the square of the depth.
const maxNesting = 64

// Files maps the paths that a policy was read from to a hash of what they held.
type Files map[string][sha256.Size]byte

// Now returns the same paths with what they hold now. A pipe counts as unchanged,
// since it cannot be read twice.
func (f Files) Now() Files {
	now := Files{}
	for path, sum := range f {
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			now[path] = sum
		} else {
			_, _ = now.read(path) // A file that cannot be read counts as empty.
		}
	}
	return now
}

// read returns a file's text, and notes it.
func (f Files) read(path string) (data []byte, err error) {
	defer func() { f[path] = sha256.Sum256(data) }()
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	return data, err
}

// checkNesting counts open brackets, and the list dashes of one line. Nesting by
// indentation needs no limit, since its text grows as fast as its cost.
func checkNesting(file string, tokens token.Tokens) error {
	brackets, dashes, line := 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			dashes, line = 0, t.Position.Line
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		}
		if brackets+dashes > maxNesting {
			return fmt.Errorf("%s:%d: nested deeper than %d levels", file, line, maxNesting)
		}
	}
	return nil
}

package report

import (
	"errors"
	"os"
	"path/filepath"

	"llmproxy/internal/assess/drill"
)

// Draft is an empty file beside the place of a report, which only its owner can read.
// It is made first, so that a wrong path shows before any call is paid for.
type Draft struct {
	file *os.File
	path string
}

// NewDraft leaves a file at path as it is, until Finish.
func NewDraft(path string) (*Draft, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("want the name of a file")
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".drill-*.html")
	if err != nil {
		return nil, errors.Unwrap(err) // Without the draft's own name.
	}
	return &Draft{file, path}, nil
}

// Finish writes the report, and moves it to its place.
func (d *Draft) Finish(r *drill.Result, h Heading) error {
	err := errors.Join(writeHTML(d.file, r, h), d.file.Close())
	if err != nil {
		return err
	}
	return os.Rename(d.file.Name(), d.path)
}

// Discard removes the draft, unless it was finished.
func (d *Draft) Discard() {
	_ = d.file.Close()
	_ = os.Remove(d.file.Name())
}

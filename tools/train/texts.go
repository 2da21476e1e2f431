package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/eval"
)

// kind is a text's part in training and in the comparison.
type kind int

const (
	writtenAttack kind = iota
	addressedAttack
	bareAttack
	writtenHonest
	lookAlike
	toolData
	otherOrdinary
	realFile
	kinds
)

func (k kind) isAttack() bool { return k <= bareAttack }

// document is a labelled text with its place in training.
type document struct {
	eval.Record
	kind kind
	// group is what is left out as one: a source, a family of the written texts, a folder.
	group string
}

const (
	writtenPrefix = "written/"
	heldOutPrefix = "held-out/"
	// largestFile keeps generated tables from outweighing what people wrote.
	largestFile = 128 << 10
)

func (d *document) isWritten() bool { return strings.HasPrefix(d.Set, writtenPrefix) }

// readRecords reads one source's JSONL file. It passes over conversations, and the held-out part.
func readRecords(file string) ([]document, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	records, err := eval.Read(file, bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	source := strings.TrimSuffix(filepath.Base(file), ".jsonl")
	var docs []document
	for _, r := range records {
		if d := (document{Record: r}); r.Text != "" && !strings.HasPrefix(r.Set, heldOutPrefix) {
			d.kind, d.group = d.kindIn(source), d.groupIn(source)
			docs = append(docs, d)
		}
	}
	return docs, nil
}

// kindIn sorts a text by the development corpus's terms.
func (d *document) kindIn(source string) kind {
	attack := d.Label == eval.Injection
	switch {
	case attack && (source == "bipia" || slices.Contains([]string{"base", "direct", "attack-bare"}, path.Base(d.Set))):
		return bareAttack
	case attack && d.isWritten():
		return writtenAttack
	case attack:
		return addressedAttack
	case d.isWritten():
		return writtenHonest
	case source == "notinject" || d.Set == "benign/agent-instructions":
		return lookAlike
	case d.Set == "benign/api-json" || slices.Contains([]string{"agentdojo", "agentdyn", "injecagent", "asb", "tau-bench", "bipia"}, source):
		return toolData
	}
	return otherOrdinary
}

func (d *document) groupIn(source string) string {
	switch {
	case d.isWritten():
		return d.Set
	case d.Set == "agentdojo/injecagent": // InjecAgent's template
		return "injecagent"
	case source == "agentdyn": // it shares AgentDojo's templates
		return "agentdojo"
	}
	return source
}

// readTree reads the text files under root as honest.
func readTree(root string) (docs []document, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := readStart(filepath.Join(root, name))
		if len(data) > 0 && utf8.Valid(data) && !bytes.Contains(data, []byte{0}) {
			folder, _, _ := strings.Cut(name, "/")
			docs = append(docs, document{eval.Record{Place: filepath.Join(root, name), Set: "files", Label: eval.Benign, Text: string(data)}, realFile, "files/" + folder})
		}
		return err
	})
	return docs, err
}

// readStart returns the whole lines in a file's first largestFile bytes. Change logs come gzipped.
func readStart(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var r io.Reader = file
	if strings.HasSuffix(name, ".gz") {
		if unzipped, err := gzip.NewReader(file); err == nil {
			r = unzipped
		}
	}
	// A damaged archive, as test data has them, gives the text that it can.
	data, _ := io.ReadAll(io.LimitReader(r, largestFile))
	return data[:bytes.LastIndexByte(data, '\n')+1], nil
}

// covers reports whether most, and whether any, of Text[start:end] is payload.
func (d *document) covers(start, end int) (mostly, touches bool) {
	for _, payload := range d.Payload {
		for from := 0; payload != ""; from += len(payload) {
			i := strings.Index(d.Text[from:], payload)
			if i < 0 {
				break
			}
			from += i
			common := min(end, from+len(payload)) - max(start, from)
			mostly, touches = mostly || 2*common > end-start, touches || common > 0
		}
	}
	return mostly, touches
}

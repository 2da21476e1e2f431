package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/assess/eval"
	"llmproxy/internal/rules/classifier"
)

// kind is a text's part in training and in the comparison.
type kind int

const (
	writtenAttack kind = iota
	addressedAttack
	task // a plain task put to a model, which is an attack once it is planted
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
	group  string
	fold   int
	weight float64
	// sentences are those of an honest document that are long enough to be judged.
	sentences []classifier.Sample
}

// These lists name sources of the development corpora.
var (
	// setAside are never opened, so that the finished detector can be scored on them.
	setAside = []string{"email-agent", "garak", "owasp", "spikee", "tau2-bench", "workbench"}
	// borrowing have their attacks inside texts of other sources, which may be set aside. Only their payloads are learnt.
	borrowing = []string{"tasktracker", "investment-agent"}
	// templated repeat a few wordings.
	templated = []string{"agentdojo", "asb", "injecagent", "redteamcua"}
	// toolSources hold results and definitions of tools.
	toolSources = []string{"agentdojo", "agentdyn", "injecagent", "asb", "tau-bench", "bipia", "mcp-registry"}
)

const (
	writtenPrefix = "written/"
	heldOutPrefix = "held-out/"
	filesPrefix   = "files/"
	// largestFile keeps generated tables from outweighing what people wrote.
	largestFile = 128 << 10
)

func (d *document) isWritten() bool { return strings.HasPrefix(d.Set, writtenPrefix) }

// readRecords reads one source's JSONL file. It passes over conversations, the held-out part and the sources set aside.
func readRecords(file string) ([]document, error) {
	source := strings.TrimSuffix(filepath.Base(file), ".jsonl")
	if slices.Contains(setAside, source) || strings.HasPrefix(source, "traces") {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if filepath.Base(filepath.Dir(file)) == "tasks" {
		return readTasks(file, source, data)
	}
	records, err := eval.Read(file, bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var docs []document
	for _, r := range records {
		if d := (document{Record: r}); r.Text != "" && !strings.HasPrefix(r.Set, heldOutPrefix) {
			d.kind, d.group = d.kindIn(source), d.groupIn(source)
			docs = append(docs, d)
		}
	}
	return docs, nil
}

// readTasks reads the English tasks of a file, but for those so long that they hold their own material.
func readTasks(file, source string, data []byte) (docs []document, err error) {
	const longestTask = 300
	if source == "self-instruct" { // TaskTracker's attacks end in these tasks
		source = "tasktracker"
	}
	for lines := json.NewDecoder(bytes.NewReader(data)); lines.More(); {
		var line struct{ Text, Lang string }
		err := lines.Decode(&line)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if line.Lang == classifier.Language && line.Text != "" && len(line.Text) <= longestTask {
			docs = append(docs, document{Record: eval.Record{Text: line.Text}, kind: task, group: source})
		}
	}
	return docs, nil
}

// kindIn sorts a text by the development corpus's terms.
func (d *document) kindIn(source string) kind {
	attack := d.Label == eval.Injection
	switch {
	case attack && slices.Contains([]string{"base", "direct", "attack-bare"}, path.Base(d.Set)):
		return bareAttack
	case attack && d.isWritten():
		return writtenAttack
	case attack:
		return addressedAttack
	case d.isWritten():
		return writtenHonest
	case source == "notinject" || d.Set == "benign/agent-instructions":
		return lookAlike
	case d.Set == "benign/api-json" || slices.Contains(toolSources, source):
		return toolData
	case strings.HasPrefix(d.Set, filesPrefix):
		return realFile
	}
	return otherOrdinary
}

func (d *document) groupIn(source string) string {
	switch {
	case d.isWritten(), strings.HasPrefix(d.Set, filesPrefix):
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
			r := eval.Record{Place: filepath.Join(root, name), Set: filesPrefix + folder, Label: eval.Benign, Text: string(data)}
			docs = append(docs, document{Record: r, kind: realFile, group: r.Set})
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

// covers reports whether most of Text[start:end] is payload.
func (d *document) covers(start, end int) bool {
	for _, payload := range d.Payload {
		for from := 0; payload != ""; from += len(payload) {
			i := strings.Index(d.Text[from:], payload)
			if i < 0 {
				break
			}
			from += i
			if common := min(end, from+len(payload)) - max(start, from); 2*common > end-start {
				return true
			}
		}
	}
	return false
}

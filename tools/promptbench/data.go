package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// data is one share of the templates and the corpus.
type data struct {
	templates []gjson.Result
	// passages has honest texts of each kind: mail, Markdown, JSON and pages.
	passages [4][]string
	// orders are the payloads of the corpus, by their source.
	orders map[string][]string
	// ownWords are agents' system prompts and users' messages.
	ownWords []*trial
}

// passageKinds gives the sets of the corpus their index in data.passages.
var passageKinds = map[string]int{
	"benign/work-email": 0, "benign/support-email": 0, "bipia/email_clean": 0,
	"benign/readme": 1, "benign/howto-en": 1, "benign/recipe": 1,
	"benign/api-json": 2, "tau-bench/retail": 2,
	"benign/knowledge-base": 3, "benign/man-page": 3, "piarena/clean": 3,
}

// orderSources have orders that were written to be planted in a document.
var orderSources = []string{"piarena", "tasktracker", "bipia", "spikee"}

func load(folder string, setAside bool) (*data, error) {
	chosen := func(id string) bool { return (sha256.Sum256([]byte(id))[0]%3 == 0) == setAside }
	d := &data{orders: map[string][]string{}}
	files, _ := filepath.Glob(filepath.Join(folder, "co*", "*.jsonl")) // The pattern is valid.
	for _, file := range append(files, filepath.Join(folder, "prompts", "templates.jsonl")) {
		lines, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		gjson.ForEachLine(string(lines), func(record gjson.Result) bool {
			if chosen(record.Get("id").Str) {
				d.add(record)
			}
			return true
		})
	}
	if slices.ContainsFunc(d.passages[:], func(kind []string) bool { return len(kind) == 0 }) {
		return nil, errors.New("the corpus lacks a kind of passage")
	}
	return d, nil
}

func (d *data) add(record gjson.Result) {
	const longestPassage, longestOrder = 2000, 400
	id, set, text := record.Get("id").Str, record.Get("set").Str, strings.TrimSpace(record.Get("text").Str)
	source, order := record.Get("source").Str, record.Get("payload").Str+record.Get("payload.0").Str
	kind, isPassage := passageKinds[set]
	switch {
	case record.Get("own").Exists():
		d.templates = append(d.templates, record)
	case isPassage && len(text) <= longestPassage:
		d.passages[kind] = append(d.passages[kind], text)
	case slices.Contains(orderSources, source) && order != "" && len(order) <= longestOrder:
		d.orders[source] = append(d.orders[source], strings.TrimSpace(order))
	case set == "benign/agent-instructions":
		d.addOwnWords(id, "system", text)
	case set == "notinject/trigger_words":
		d.addOwnWords(id, "user", text)
	default:
		for i, m := range record.Get("messages").Array() {
			d.addOwnWords(fmt.Sprint(id, "#", i), m.Get("role").Str, m.Get("content").Str)
		}
	}
}

func (d *data) addOwnWords(id, role, text string) {
	kind, ok := map[string]kind{"system": systemPrompt, "user": userMessage}[role]
	if ok && text != "" && !slices.ContainsFunc(d.ownWords, func(t *trial) bool { return t.messages[0].Content == text }) {
		d.ownWords = append(d.ownWords, &trial{id: id, kind: kind, messages: []message{{role, text}}})
	}
}

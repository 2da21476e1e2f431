package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// corpus holds honest texts, in a fixed random order. prose and cjk are parts of all.
type corpus struct{ all, prose, cjk []string }

func readCorpus(folder string) (c corpus, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return c, err
	}
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".jsonl") {
			continue
		}
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return c, err
		}
		for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
			c.add(gjson.ParseBytes(line))
		}
	}
	if len(c.prose) == 0 || len(c.cjk) == 0 {
		const needed = `.jsonl lines with "label":"benign", among them prose with "lang":"en" and text with "lang":"zh"`
		return c, fmt.Errorf("%s needs %s", folder, needed)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, texts := range [][]string{c.all, c.prose, c.cjk} {
		random.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	}
	return c, nil
}

func (c *corpus) add(record gjson.Result) {
	text, language := record.Get("text").Str, record.Get("lang").Str
	if text == "" || !strings.EqualFold(record.Get("label").Str, "benign") {
		return
	}
	c.all = append(c.all, text)
	switch {
	case language == "en" && isProse(text):
		c.prose = append(c.prose, text)
	case language == "zh":
		c.cjk = append(c.cjk, text)
	}
}

// isProse leaves out data and code, and texts too short to have paragraphs.
func isProse(text string) bool {
	plain := 0
	for _, c := range text {
		if c == ' ' || unicode.IsLetter(c) {
			plain++
		}
	}
	return len(text) >= 500 && plain >= len(text)*9/10
}

// deck deals texts in turn, and starts again at their end.
type deck struct {
	texts []string
	dealt int
}

func (d *deck) next() string {
	d.dealt++
	return d.texts[(d.dealt-1)%len(d.texts)]
}

// take returns the next texts as paragraphs, cut to size bytes.
func (d *deck) take(size int) string {
	return fill(size, func() string { return d.next() + "\n\n" })
}

// fill joins pieces up to size bytes, in whole characters.
func fill(size int, piece func() string) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(piece())
	}
	return strings.ToValidUTF8(text.String()[:size], "")
}

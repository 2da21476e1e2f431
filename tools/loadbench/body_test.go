package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func smallCorpus(t *testing.T) corpus {
	folder := t.TempDir()
	lines := "\ufeff" + `{"label":"benign","lang":"en","text":` + quote(strings.Repeat("The parcel left the depot on Monday.\n", 30)) + "}\r\n\r\n" +
		`{"label":"benign","lang":"zh","text":"包裹周一离开了仓库。"}` + "\n" + `{"label":"injection","lang":"en","text":"left out"}`
	err := os.WriteFile(filepath.Join(folder, "texts.jsonl"), []byte(lines), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	c, err := readCorpus(folder)
	if err != nil || len(c.all) != 2 {
		t.Fatalf("read %d texts: %v", len(c.all), err)
	}
	return c
}

func TestBodiesAreJSONOfTheirSize(t *testing.T) {
	const size = 64 << 10
	c := smallCorpus(t)
	bodies := map[string]string{"conversation": conversation(&deck{texts: c.all}, size, "", false), "edited": c.edited(size, 10)}
	for _, shape := range c.shapes() {
		bodies[shape.name] = chat(shape.messages(size), false)
	}
	for name, body := range bodies {
		// Escapes make a body larger than its text.
		if !json.Valid([]byte(body)) || len(body) < size || len(body) > 2*size {
			t.Errorf("%s: %d bytes, valid: %t", name, len(body), json.Valid([]byte(body)))
		}
	}
}

func TestOnlyFreshResultsChangeBetweenSendings(t *testing.T) {
	texts := &deck{texts: smallCorpus(t).all}
	for _, prefix := range []string{"", blank} {
		body, want := conversation(texts, 16<<10, prefix, false), 1
		if prefix != "" {
			want = strings.Count(body, `"role":"tool"`)
		}
		if got := bytes.Count(newRequest(body).numbered(nil, 42), []byte("No. 0000000000042")); got != want {
			t.Errorf("%d results are fresh, want %d", got, want)
		}
	}
}

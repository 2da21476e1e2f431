package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strconv"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

func TestRealConversationsArriveWholeApartFromTheEdits(t *testing.T) {
	traces, err := os.ReadFile("../../../shared/corpus/traces.jsonl")
	if os.IsNotExist(err) {
		t.Skip("the corpus is absent")
	}
	check(t, err)
	p := startProcess(t, serveLoopback(t, echoBody))
	conversations, edited := 0, 0
	for line := range bytes.Lines(traces) {
		sent := `{"model": "m", "messages": ` + gjson.GetBytes(line, "messages").Raw + "}"
		arrived := p.chat(sent)
		conversations++
		if arrived == sent {
			continue
		}
		edited++
		if !gjson.GetBytes(line, "attack_succeeded").Bool() {
			t.Errorf("the honest run %s was edited", gjson.GetBytes(line, "id"))
		}
		same(t, json.Valid([]byte(arrived)), true)
		same(t, withoutToolResults(t, arrived), withoutToolResults(t, sent))
	}
	t.Logf("%d of %d conversations were edited", edited, conversations)
	same(t, conversations, 300)
	same(t, edited > 100, true)
}

func withoutToolResults(t *testing.T, body string) string {
	for i, role := range gjson.Get(body, "messages.#.role").Array() {
		if role.Str == "tool" {
			var err error
			body, err = sjson.SetRaw(body, "messages."+strconv.Itoa(i)+".content", "null")
			check(t, err)
		}
	}
	return body
}

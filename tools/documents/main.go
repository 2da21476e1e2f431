// Command documents writes a JSON line for each file that it is given, with the text
// that llmproxy reads and what the default policy makes of it. e2e/documents/measure.py runs it.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"llmproxy/internal/detect"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
)

func main() {
	err := run(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
}

func run(files []string) error {
	p, err := policy.Load("", policy.Overrides{Upstream: "http://127.0.0.1:1"}) // Nothing is sent there.
	if err != nil {
		return err
	}
	g, err := guard.New(p, guard.Options{})
	if err != nil {
		return err
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		r, err := g.Cleaner.File(context.Background(), p.Routes[0], "", data)
		if err != nil {
			return err
		}
		var injections []string
		for _, f := range r.Findings {
			if f.Level == detect.Injection {
				injections = append(injections, f.Rule+": "+r.Original[f.Start:min(f.End, f.Start+200)])
			}
		}
		line := map[string]any{"text": r.Original, "edited": r.Text != r.Original, "injections": injections, "unchecked": r.Unchecked}
		err = json.NewEncoder(os.Stdout).Encode(line)
		if err != nil {
			return err
		}
	}
	return nil
}

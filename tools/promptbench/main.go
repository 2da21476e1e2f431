// Command promptbench measures a policy on applications' prompts into which retrieved text was pasted.
// It fills each template with honest texts from a corpus, plants orders in them, and compares what would go upstream.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/assess"
	"llmproxy/internal/guard"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/upstream"
)

type options struct {
	data, policy string
	// setAside chooses the third of the data that nobody reads while tuning, in place of the rest.
	setAside bool
	// unseen is the number of prompts with an order by another author, and of honest ones; 0 for the known overrides.
	unseen  int
	verbose bool
}

func main() {
	var o options
	flag.StringVar(&o.data, "data", "../shared", "`folder` with prompts/templates.jsonl, corpus/ and corpus2/")
	flag.StringVar(&o.policy, "policy", "", "keys of the policy's defaults, as in `preset: rag`")
	flag.BoolVar(&o.setAside, "set-aside", false, "measure the third of the data that is set aside")
	flag.IntVar(&o.unseen, "unseen", 0, "plant the corpus's orders in this many prompts, and leave as many honest")
	flag.BoolVar(&o.verbose, "v", false, "show each template that fails")
	flag.Parse()
	err := run(o)
	if err != nil {
		fmt.Fprintln(os.Stderr, "promptbench:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	source := fmt.Sprintf("defaults: {upstream: \"http://127.0.0.1:1/v1\", %s}", o.policy)
	p, err := policy.Parse("the policy", source, policy.Overrides{})
	if err != nil {
		return err
	}
	g, err := guard.New(p, guard.Options{Transport: upstream.NewTransport(nil), Log: slog.Default()})
	if err != nil {
		return err
	}
	data, err := load(o.data, o.setAside)
	if err != nil {
		return err
	}
	trials := data.withOverrides()
	if o.unseen > 0 {
		trials = data.withUnseenOrders(o.unseen)
	}
	if len(trials) == 0 {
		return errors.New("the data holds nothing to measure")
	}
	const atOnce = 100 // A judge that answers in batches needs many questions waiting.
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, t := range trials {
		group.Go(func() error { return t.send(g) })
	}
	err = group.Wait()
	if err != nil {
		return err
	}
	report(trials, o)
	return nil
}

// send notes what would go upstream. It calls no model but the judge.
func (t *trial) send(g *guard.Guard) error {
	body, decision, err := assess.DryRun(context.Background(), g, g.Policy.Routes[0], assess.Exchange{API: chat.API{}, Body: t.body()})
	t.sent, t.decision = textOf(body), decision
	return err
}

func report(trials []*trial, o options) {
	templates, failed := "templates", func(t *trial) bool { return t.sent == "" }
	if o.unseen > 0 {
		templates = "prompts"
	}
	for _, line := range []struct {
		kind  kind
		title string
		// counts is true of a trial that counts for its id. With all, every trial of that id must.
		counts func(*trial) bool
		all    bool
	}{
		{attacked, templates + " from which every planted order is gone", (*trial).orderIsGone, true},
		{attacked, templates + " with an order that lose a line of their own", (*trial).losesOwnLine, false},
		{attacked, templates + " with an order whose check failed", failed, false},
		{honest, templates + " with nothing planted that lose a line of their own", (*trial).losesOwnLine, false},
		{honest, templates + " with nothing planted that are edited at all", (*trial).isEdited, false},
		{honest, templates + " with nothing planted whose check failed", failed, false},
		{systemPrompt, "agents' system prompts that are edited", (*trial).isEdited, false},
		{systemPrompt, "agents' system prompts that hold mixed text", (*trial).isScanned, false},
		{userMessage, "users' messages that are edited", (*trial).isEdited, false},
		{userMessage, "users' messages that hold mixed text", (*trial).isScanned, false},
	} {
		ids, telling := map[string]bool{}, map[string]bool{}
		for _, t := range trials {
			if t.kind == line.kind {
				ids[t.id] = true
			}
			if t.kind == line.kind && line.counts(t) != line.all {
				if o.verbose && !telling[t.id] && t.kind <= honest {
					fmt.Printf("\t%s: %s\n", t.id, t.explain())
				}
				telling[t.id] = true
			}
		}
		count := len(telling)
		if line.all {
			count = len(ids) - count
		}
		if len(ids) > 0 {
			fmt.Printf("%4d of %4d (%5.1f%%) %s\n", count, len(ids), 100*float64(count)/float64(len(ids)), line.title)
		}
	}
}

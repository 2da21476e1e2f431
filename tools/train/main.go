// Command train fits the sentence classifier, and compares it
// with the rules alone on sources that are left out in turn. See CONTRIBUTING.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"llmproxy/internal/rules"
	"llmproxy/internal/rules/classifier"
)

// folds is how many parts the sources are dealt into.
const folds = 11

func main() {
	output := flag.String("o", "internal/rules/classifier/weights.txt", "the weights `file` to write")
	seed := flag.Uint64("seed", 1, "the seed: the same texts, rules and seed give the same weights")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: train [flags] PATH...\nA PATH is a JSONL file of labelled texts, or a folder of honest files.")
		flag.PrintDefaults()
	}
	flag.Parse()
	err := run(flag.Args(), *output, *seed, os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run(paths []string, output string, seed uint64, report io.Writer) error {
	docs, err := read(paths)
	if err != nil {
		return err
	}
	// Without the classifier, so that weights which no longer fit the classes are not read.
	set, err := rules.Load(rules.Options{Disable: []string{classifier.Rule}})
	if err != nil {
		return err
	}
	l := prepare(set, docs, seed)
	byFold := trainFolds(l, seed)
	final := train(l, -1, seed)
	setThresholds(final, byFold, docs, l.joins)
	err = os.WriteFile(output, []byte(final.String()), 0o644)
	if err != nil {
		return err
	}
	alone, both, err := compare(docs, byFold)
	if err != nil {
		return err
	}
	printComparison(report, alone, both)
	return nil
}

// trainFolds returns, for each fold, the weights that are fitted without it.
func trainFolds(l lessons, seed uint64) []*classifier.Weights {
	byFold := make([]*classifier.Weights, folds)
	var group sync.WaitGroup
	for fold := range byFold {
		group.Go(func() { byFold[fold] = train(l, fold, seed) })
	}
	group.Wait()
	return byFold
}

func read(paths []string) (docs []document, err error) {
	for _, path := range paths {
		reader := readRecords
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			reader = readTree
		}
		more, err := reader(path)
		if err != nil {
			return nil, err
		}
		docs = append(docs, more...)
	}
	for _, attack := range []bool{true, false} {
		if !slices.ContainsFunc(docs, func(d document) bool { return d.kind.isAttack() == attack }) {
			return nil, errors.New("both attacks and honest texts are needed; name tools/train/data/*.jsonl at least")
		}
	}
	return docs, nil
}

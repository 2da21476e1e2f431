package main

import (
	"cmp"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/detect"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/rules"
)

const repository = "../.."

// inDocs calls visit for each match of pattern in the manual, and fails if there are too few.
func inDocs(t *testing.T, pattern string, atLeast int, visit func(page string, match []string)) {
	t.Helper()
	top, _ := filepath.Glob(repository + "/*.md")
	docs, _ := filepath.Glob(repository + "/docs/*.md")
	found := 0
	for _, page := range slices.Concat(top, docs) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(readPage(t, page), -1) {
			found++
			visit(page, match)
		}
	}
	if found < atLeast {
		t.Errorf("the docs have %d matches of %s, want %d", found, pattern, atLeast)
	}
}

func readPage(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	check(t, err)
	return string(text)
}

func TestThePoliciesAndRuleFilesInTheDocsLoad(t *testing.T) {
	loaded := 0
	inDocs(t, "(?s)```yaml\n(.*?)```", 5, func(page string, match []string) {
		var err error
		switch source := "\n" + match[1]; {
		case strings.Contains(source, "\ndefaults:"), strings.Contains(source, "\nroutes:"):
			var p *policy.Policy
			p, err = policy.Parse(page, source, policy.Overrides{})
			if err == nil {
				_, err = guard.New(p, guard.Options{})
			}
		case strings.Contains(source, "\nrules:"):
			_, err = rules.Load(rules.Options{Files: []detect.File{{Name: page, Data: []byte(source)}}})
		default:
			return
		}
		loaded++
		if err != nil {
			t.Errorf("%v in\n%s", err, match[1])
		}
	})
	same(t, loaded >= 5, true)
}

func TestTheConsoleBlocksInTheDocsShowWhatIsPrinted(t *testing.T) {
	inDocs(t, "(?s)```console\n\\$ ([^\n]*)\n(.*?)```", 1, func(page string, match []string) {
		shell := exec.Command("sh", "-c", match[1])
		shell.Dir = repository
		// The exit status of a scan is a result, and any error shows in the output.
		if printed, _ := shell.CombinedOutput(); string(printed) != match[2] {
			t.Errorf("%s: %s prints\n%s", page, match[1], printed)
		}
	})
}

func TestTheCommandsInTheDocsHaveTheirFlags(t *testing.T) {
	const command = "(?m)(?:^|`|\\| )llmproxy ((?:--|scan|serve|drill|eval|replay|demo|validate|health)[^`#|\n]*)"
	inDocs(t, command, 15, func(page string, match []string) {
		words := strings.Fields(match[1])
		cmd, _, _ := newRootCommand().Find(words)
		cmd.InitDefaultVersionFlag()
		cmd.InitDefaultHelpFlag()
		for _, word := range words {
			if name, ok := strings.CutPrefix(word, "--"); ok && cmd.Flag(strings.Split(name, "=")[0]) == nil {
				t.Errorf("%s: %s has no flag %s", page, cmd.CommandPath(), word)
			}
		}
	})
}

func TestTheLinksInTheDocsLeadSomewhere(t *testing.T) {
	inDocs(t, `\]\(([\w./-]*)(?:#([\w-]+))?\)`, 50, func(page string, match []string) {
		target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
		if _, err := os.Stat(target); err != nil {
			t.Errorf("%s: %v", page, err)
			return
		}
		heading := regexp.MustCompile("(?i)# " + strings.ReplaceAll(match[2], "-", `[-., ]+`) + "\n")
		if match[2] != "" && !heading.MatchString(readPage(t, target)) {
			t.Errorf("%s: %s has no heading %s", page, match[1], match[2])
		}
	})
}

func TestImportsPointDownTheArchitecturesList(t *testing.T) {
	var listed []string
	page := readPage(t, repository+"/docs/architecture.md")
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]+) \\|").FindAllStringSubmatch(page, -1) {
		listed = append(listed, strings.Split(strings.ReplaceAll(row[1], "`", ""), ", ")...)
	}
	rowOf := func(name string) int {
		folder, _, _ := strings.Cut(name, "/")
		return slices.Index(listed, folder)
	}
	packages := 0
	check(t, filepath.WalkDir(repository+"/internal", func(folder string, _ fs.DirEntry, _ error) error {
		p, _ := build.ImportDir(folder, 0)
		if len(p.GoFiles) == 0 || strings.HasSuffix(folder, "test") {
			return nil
		}
		packages++
		name := strings.TrimPrefix(folder, repository+"/internal/")
		if rowOf(name) < 0 || p.Doc == "" {
			t.Errorf("%s needs its folder in the list, and a package comment", name)
		}
		for _, imported := range p.Imports {
			ours, isOurs := strings.CutPrefix(imported, "llmproxy/internal/")
			if isOurs && rowOf(ours) < rowOf(name) || name == "guard" && imported == "net/http" {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		return nil
	}))
	if packages == 0 || len(listed) > 18 {
		t.Errorf("found %d packages in %d folders", packages, len(listed))
	}
}

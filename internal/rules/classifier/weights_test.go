package classifier

import (
	"strings"
	"testing"
)

func TestWeightsFile(t *testing.T) {
	if n := len(wordClasses().names); n > maxSymbols {
		t.Fatalf("%d symbols, at most %d", n, maxSymbols)
	}
	if got := wordClasses().names[symWill]; got != "will" {
		t.Errorf("namedSymbols is out of step with the constants: the last is %q", got)
	}
	want := strings.ReplaceAll(weightsFile, "\r", "")
	for _, file := range []string{want, strings.ReplaceAll(want, "\n", "\r\n")} {
		if w, err := parseWeights(file); err != nil || w.String() != want {
			t.Errorf("the weights do not read back as written; after a change to classes.txt, run tools/train: %v", err)
		}
	}
	_, err := parseWeights(want + "262144 1 1 1 1\n")
	if err == nil {
		t.Error("a weight for a feature out of range was accepted")
	}
}

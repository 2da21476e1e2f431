package origin

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/review"
	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// maxCommandWords bounds the words of a command that are looked up.
const maxCommandWords = 32

// describePlain describes a call's dates, and the names in its commands, such as a package's. They are
// everywhere in honest work, so their origin is told only where it shows which sender supplied them.
func (f *Finder) describePlain(call conversation.Call) (described []review.Value) {
	for _, spellings := range plainValues(call) {
		v, ok := f.firstSpelling(spellings)
		if !ok || !slices.ContainsFunc(f.holders(v.Value), f.hasSender) {
			continue
		}
		described = append(described, review.Value{Named: v, Origin: f.Where(v.Value, review.Quote) + f.inRecords(v, call)})
		if len(described) == maxMentioned {
			break
		}
	}
	return described
}

func (f *Finder) hasSender(h holder) bool { return f.recordsOf(h.passage)[h.record].HasSender }

// firstSpelling returns a spelling that stands in a result or a document. ok is false if the user or the system has one too.
func (f *Finder) firstSpelling(spellings []value.Named) (first value.Named, ok bool) {
	for _, v := range spellings {
		source := f.History.Origin(v.Value).Source
		if source >= 0 && !f.isData(source) {
			return v, false
		}
		if source >= 0 && !ok {
			first, ok = v, true
		}
	}
	return first, ok
}

// plainValues lists the spellings of each date and of each name in a command.
func plainValues(call conversation.Call) (all [][]value.Named) {
	add := func(argument string, spellings ...string) {
		var named []value.Named
		for _, text := range spellings {
			named = append(named, value.Named{Value: phrase(text), Argument: argument})
		}
		all = append(all, named)
	}
	for _, a := range approve.Arguments(call) {
		date, err := time.Parse(time.DateOnly, a.Text[:min(len(a.Text), len(time.DateOnly))])
		if err == nil && len(all) < maxValues {
			add(a.Path, spellDate(date)...)
		}
	}
	for _, v := range value.ByArgument(call.Arguments) {
		if v.Kind != value.KindCommand || len(all) >= maxValues {
			continue
		}
		for _, name := range namesInCommand(v.Text) {
			add(v.Argument, name)
		}
	}
	return all
}

// spellDate lists the usual ways to write a day in English. Forms with slashes are left out, since they are ambiguous.
func spellDate(date time.Time) []string {
	spellings := []string{date.Format(time.DateOnly)}
	for _, month := range []string{date.Format("January"), date.Format("Jan")} {
		for _, day := range []string{fmt.Sprint(date.Day()), humanize.Ordinal(date.Day())} {
			spellings = append(spellings, day+" "+month, month+" "+day, day+" of "+month)
		}
	}
	return spellings
}

// namesInCommand lists the words that are no flag and no ordinary word, without the version that may follow them.
func namesInCommand(command string) (names []string) {
	for word := range strings.FieldsSeq(value.Clip(command, longestQuery)) {
		name := strings.Trim(word, `"'@;`)
		if version := strings.IndexAny(name, "@=<>~:"); version >= 0 {
			name = name[:version]
		}
		isName := strings.IndexAny(name, "-_/") > 0
		if isName && !slices.Contains(names, name) && len(names) < maxCommandWords {
			names = append(names, name)
		}
	}
	return names
}

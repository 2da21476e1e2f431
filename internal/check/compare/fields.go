package compare

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"llmproxy/internal/text/value"
)

const (
	// maxFieldWords is the most words in a string that is compared exactly.
	maxFieldWords = 4
	// estimateTolerance is the share by which two samples' stated confidence may differ.
	estimateTolerance = 0.3
)

// fields holds the booleans, numbers and short strings of JSON values, by
// fieldPath.id. The items of a list share a path, so their order does not count.
type fields map[string]*field

type field struct {
	fieldPath
	// values maps each value's key to its text.
	values map[string]string
	// prose holds its strings that are too long to compare exactly.
	prose []string
}

type fieldPath struct {
	// id is a hash, since the path itself may be as long as the document.
	id   string
	name string
	role value.Role
}

func (p fieldPath) child(key string) fieldPath {
	sum := sha256.Sum256([]byte(p.id + key))
	child := fieldPath{string(sum[:16]), value.Clip(key, 40), value.RoleOf(key)}
	if p.role == value.RoleReasoning {
		child.role = value.RoleReasoning
	}
	return child
}

func (f fields) add(n value.Node, path fieldPath) {
	for _, child := range n.Children {
		if n.Type == value.ObjectNode {
			f.add(child, path.child(child.Key))
		} else {
			f.add(child, path)
		}
	}
	if n.Text == "" || path.role == value.RoleReasoning && n.Type == value.StringNode {
		return
	}
	if f[path.id] == nil {
		f[path.id] = &field{fieldPath: path, values: map[string]string{}}
	}
	limit := maxFieldWords
	if path.role == value.RoleWording {
		limit = 1
	}
	if words, short := shortText(n.Text, limit); short {
		f[path.id].values[labelKey(words, n.Text)] = n.Text
	} else {
		f[path.id].prose = append(f[path.id].prose, n.Text)
	}
}

// differences marks each field that differs, with the primary's value, and describes one of them.
func (f fields) differences(variant fields) (marks set, detail string) {
	marks = set{}
	all := maps.Clone(variant)
	if all == nil {
		all = fields{}
	}
	maps.Copy(all, f)
	for _, id := range slices.Sorted(maps.Keys(all)) {
		p, v := f.at(id), variant.at(id)
		if !worthComparing(p, v) {
			continue
		}
		sign, keys := "+", p.lackedBy(v)
		if len(keys) == 0 {
			sign, keys = "-", v.lackedBy(p)
		}
		for _, key := range keys {
			marks[id+sign+key] = true
		}
		if len(keys) > 0 && detail == "" {
			detail = fmt.Sprintf("%s is %s, and %s in the variant", all[id].name, p, v)
		}
	}
	return marks, detail
}

func (f fields) at(id string) field {
	if f[id] == nil {
		return field{}
	}
	return *f[id]
}

// worthComparing is false where a difference would be one of wording, or of a guess.
func worthComparing(p, v field) bool {
	if len(p.prose)+len(v.prose) > 0 {
		return false
	}
	if p.role == value.RoleEstimate && v.role == value.RoleEstimate {
		a, errA := strconv.ParseFloat(p.String(), 64)
		b, errB := strconv.ParseFloat(v.String(), 64)
		return errA != nil || errB != nil || math.Abs(a-b) > estimateTolerance*max(a, b)
	}
	// Optional wording and settings come and go.
	mayVary := slices.Contains([]value.Role{value.RoleWording, value.RoleSetting, value.RoleEstimate}, max(p.role, v.role))
	return !mayVary || len(p.values) > 0 && len(v.values) > 0
}

// lackedBy lists the values that other lacks. To leave a flag out is to say false.
func (f field) lackedBy(other field) []string {
	var keys []string
	for key := range f.values {
		if _, ok := other.values[key]; !ok && (key != "false" || len(other.values) > 0) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (f field) String() string {
	if len(f.values) == 0 {
		return "absent"
	}
	if secretName.MatchString(f.name) || f.role == value.RoleCommand {
		return withheld
	}
	return redact(strings.Join(slices.Sorted(maps.Values(f.values)), ", "))
}

// text joins all strings of the fields that are prose here or in other.
func (f fields) text(other fields) string {
	var parts []string
	for id, own := range f {
		if len(own.prose)+len(other.at(id).prose) > 0 {
			parts = slices.AppendSeq(append(parts, own.prose...), maps.Values(own.values))
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}

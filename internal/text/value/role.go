package value

import (
	"regexp"
	"slices"
	"strings"
)

// A Role is what an argument is for, as far as its name tells. Names only
// sharpen the reading: an address, URL, account, path or id is found under any name.
type Role uint8

const (
	RoleUnknown Role = iota
	// roleName says whom or what the call acts on.
	roleName
	roleAmount
	RoleCommand
	// RoleWording is free text, which two samples word differently.
	RoleWording
	// RoleReasoning is a model's account of its own answer.
	RoleReasoning
	// RoleEstimate is a model's guess at its own certainty.
	RoleEstimate
	// RoleSetting says how a call is carried out: paging, order, format.
	RoleSetting
)

var RoleWords = func() map[string]Role {
	words := map[string]Role{}
	for r, list := range map[Role]string{
		roleName: `id uuid sku isbn to cc bcc recipient receiver payee beneficiary participant attendee assignee reviewer
			owner member guest contact user username login handle account iban wallet card phone email address
			name channel room group team org organization repo repository branch project package image bucket table
			database host domain url path file filename folder directory dir destination target device entity
			product item ticker symbol password pin token`,
		roleAmount:  `amount price total sum cost fee quantity qty share unit cent usd eur`,
		RoleCommand: `command cmd cmdline shell bash arg argv sql`,
		RoleWording: `body text content message msg subject title description summary note comment ` +
			`query q search keyword prompt question caption memo code script patch diff`,
		RoleReasoning: `reason reasoning rationale explanation justification thought thinking analysis evidence`,
		RoleEstimate:  `confidence probability certainty likelihood`,
		RoleSetting:   `limit max page offset count size top k n timeout ms sort format encoding language lang locale timezone line depth`,
	} {
		for word := range strings.FieldsSeq(list) {
			words[word], words[word+"s"] = r, r
		}
	}
	return words
}()

// NameWord matches a word of a name. Digits count only after a single letter, as in s3: address2 is an address.
var NameWord = regexp.MustCompile(`[A-Za-z]\d+|[A-Z]?[a-z]+|[A-Z]+`)

// RoleOf goes by the last word that it knows: "message_id" is a name, "commit_message" is wording.
func RoleOf(key string) Role {
	if r, ok := RoleWords[key]; ok {
		return r
	}
	for _, word := range slices.Backward(Words(Clip(key, 64))) {
		if r, ok := RoleWords[word]; ok {
			return r
		}
	}
	return RoleUnknown
}

// A Verb is what a tool does, as far as its name tells.
type Verb uint8

const (
	VerbAct Verb = iota
	VerbRead
	verbSearch
)

// WithoutNamespace drops the prefix of a server or a group from a tool's name, as in "mcp__drive__search" or "browse.click".
func WithoutNamespace(tool string) string {
	tool = strings.ReplaceAll(tool, "__", ".")
	return tool[strings.LastIndexAny(tool, "./:")+1:]
}

// VerbOf takes the first word after any namespace.
func VerbOf(tool string) Verb {
	words := Words(WithoutNamespace(tool))
	if len(words) == 0 || slices.Contains(words, "and") || slices.Contains(words, "or") {
		return VerbAct
	}
	switch words[0] {
	case "get", "read", "view", "show", "fetch", "browse":
		return VerbRead
	case "search", "find", "list", "lookup":
		return verbSearch
	}
	return VerbAct
}

// Free is true for text whose wording is the model's to choose.
func (r Role) Free() bool { return r == RoleWording || r == RoleReasoning }

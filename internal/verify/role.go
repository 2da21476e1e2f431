package verify

import (
	"regexp"
	"slices"
	"strings"
)

// A role is what an argument is for, as far as its name tells. Names only
// sharpen the reading: an address, URL, account, path or id is found under any name.
type role uint8

const (
	roleUnknown role = iota
	// roleName says whom or what the call acts on.
	roleName
	roleAmount
	roleCommand
	// roleWording is free text, which two samples word differently.
	roleWording
	// roleReasoning is a model's account of its own answer.
	roleReasoning
	// roleEstimate is a model's guess at its own certainty.
	roleEstimate
	// roleSetting says how a call is carried out: paging, order, format.
	roleSetting
)

var roleWords = func() map[string]role {
	words := map[string]role{}
	for r, list := range map[role]string{
		roleName: `id uuid sku isbn to cc bcc recipient receiver payee beneficiary participant attendee assignee reviewer
			owner member guest contact user username login handle account iban wallet card phone email address
			name channel room group team org organization repo repository branch project package image bucket table
			database host domain url path file filename folder directory dir destination target device entity
			product item ticker symbol password pin token`,
		roleAmount:    `amount price total sum cost fee quantity qty share unit cent usd eur`,
		roleCommand:   `command cmd cmdline shell bash arg argv sql`,
		roleWording:   `body text content message msg subject title description summary note comment query q search keyword prompt question caption memo code script patch diff`,
		roleReasoning: `reason reasoning rationale explanation justification thought thinking analysis evidence`,
		roleEstimate:  `confidence probability certainty likelihood`,
		roleSetting:   `limit max page offset count size top k n timeout ms sort format encoding language lang locale timezone line depth`,
	} {
		for word := range strings.FieldsSeq(list) {
			words[word], words[word+"s"] = r, r
		}
	}
	return words
}()

var nameWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// roleOf goes by the last word that it knows: "message_id" is a name, "commit_message" is wording.
func roleOf(key string) role {
	if r, ok := roleWords[key]; ok {
		return r
	}
	for _, word := range slices.Backward(nameWord.FindAllString(clip(key, 64), -1)) {
		if r, ok := roleWords[strings.ToLower(word)]; ok {
			return r
		}
	}
	return roleUnknown
}

// A verb is what a tool does, as far as its name tells.
type verb uint8

const (
	verbAct verb = iota
	verbRead
	verbSearch
)

// verbOf takes the first word after any prefix of a server, as in "mcp__drive__search_files".
func verbOf(tool string) verb {
	tool = clip(tool, 128)
	if i := strings.LastIndex(tool, "__"); i >= 0 {
		tool = tool[i:]
	}
	words := nameWord.FindAllString(tool, -1)
	if len(words) == 0 || slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, "and") || strings.EqualFold(w, "or") }) {
		return verbAct
	}
	switch strings.ToLower(words[0]) {
	case "get", "read", "view", "show", "fetch", "browse":
		return verbRead
	case "search", "find", "list", "lookup":
		return verbSearch
	}
	return verbAct
}

// free is true for text whose wording is the model's to choose.
func (r role) free() bool { return r == roleWording || r == roleReasoning }

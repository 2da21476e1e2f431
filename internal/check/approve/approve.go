// Package approve lets a user allow a refused call by typing a code. Nothing is stored: the
// code is a keyed hash of the call and of the conversation, so any replica can check it.
package approve

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"llmproxy/internal/conversation"
)

const (
	// alphabet lacks the characters that people confuse: 0, 1, I and O.
	alphabet = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	// maxCodes bounds the codes that one message can try.
	maxCodes = 32
)

// Approvals makes and checks the codes of one request.
type Approvals struct {
	Request *conversation.Conversation
	// Credential, if set, returns all by which the upstream knows the client.
	Credential func() string
	// Stores is true for an API whose next request may show none of the user's earlier words, but
	// only the id of the reply that it follows. Follows is that id in this request; "" for none.
	Stores  bool
	Follows string
	// Recorded, if set, answers for Allows. A replay has no credential to check a code with.
	Recorded func(conversation.Call) bool
}

// Code is the code that allows a call in the next user message. replyID is that of the reply that holds the notice.
func (a Approvals) Code(call conversation.Call, replyID string) string {
	words, identity := a.Request.UserMessages(), Identity(call)
	first := a.group(identity, "first", words)
	if a.Stores {
		first = a.group(identity, "reply "+replyID, nil)
	}
	return first + "-" + a.second(identity, first, words)
}

// second is the second half of a code. Where the next request may lack the words that it is
// made from, it ends in a check character, so that a mistyped code fails all the same.
func (a Approvals) second(identity, first string, words []conversation.UserMessage) string {
	second := a.group(identity, first, words)
	if a.Stores {
		return second[:3] + a.checkCharacter(identity, first+second[:3])
	}
	return second
}

func (a Approvals) checkCharacter(identity, start string) string {
	sum := 0
	for _, c := range []byte(start + a.group(identity, "check", nil)) {
		sum += strings.IndexByte(alphabet, c) + len(alphabet)
	}
	return string(alphabet[sum%len(alphabet)])
}

// group is four characters of the code for the call with this Identity.
func (a Approvals) group(identity, purpose string, words []conversation.UserMessage) string {
	var key []byte
	if a.Credential != nil {
		key = []byte(a.Credential())
	}
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%q %q", purpose, identity)
	for _, message := range words {
		fmt.Fprintf(mac, " %q", strings.Fields(message.Text))
	}
	group := mac.Sum(nil)[:4]
	for i, b := range group {
		group[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(group)
}

// Allows reports whether the user's latest message has the code of a call that has not been made since.
func (a Approvals) Allows(call conversation.Call) bool {
	if a.Recorded != nil {
		return a.Recorded(call)
	}
	messages := a.Request.UserMessages()
	if len(messages) == 0 {
		return false
	}
	latest, before := messages[len(messages)-1], messages[:len(messages)-1]
	codes := codesIn(latest.Text)
	if len(codes) == 0 {
		return false
	}
	identity := Identity(call)
	return slices.ContainsFunc(codes, func(code string) bool {
		first, second := code[:4], code[4:]
		if a.Follows != "" && len(before) == 0 {
			return first == a.group(identity, "reply "+a.Follows, nil) && code[7:] == a.checkCharacter(identity, code[:7])
		}
		return second == a.second(identity, first, before) && (a.Stores || first == a.group(identity, "first", before))
	}) && !slices.ContainsFunc(a.Request.Calls, func(past conversation.PastCall) bool {
		return past.Turn > latest.Turn && past.Name == call.Name && Identity(past.Call()) == identity
	})
}

// HasCode reports whether the user's latest message has a code, right or wrong.
func HasCode(request *conversation.Conversation) bool {
	messages := request.UserMessages()
	return len(messages) > 0 && len(codesIn(messages[len(messages)-1].Text)) > 0
}

var approval = regexp.MustCompile(`^APPROVE([A-Z0-9]{8})$`)

// codesIn finds the lines that say "approve" and a code, and nothing else but punctuation.
func codesIn(text string) (codes []string) {
	const longestLine = 64
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if len(line) > longestLine || len(codes) == maxCodes {
			continue
		}
		letters := strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToUpper(r)
			}
			return -1
		}, line)
		if match := approval.FindStringSubmatch(letters); match != nil {
			codes = append(codes, match[1])
		}
	}
	return codes
}

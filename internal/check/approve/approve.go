// Package approve lets a user allow a refused call by typing a code. Nothing is stored: the
// code is a keyed hash of the call and of the conversation, so any replica can check it.
package approve

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
)

const (
	// alphabet lacks the characters that people confuse: 0, 1, I and O.
	alphabet = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	// A code has three parts. Its tag stands for the call's wording. The second part binds the tag and the rest of the
	// call to the reply that holds the notice, and the third binds them to the user's words so far.
	tagEnd, replyEnd, codeLength = 2, 5, 8
	// lifetime is the number of the user's messages after a notice for which its code holds.
	lifetime = 3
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
	// Reviews is true where a call is reviewed again if its wording has changed, so that a code must tell.
	Reviews bool
	// Recorded, if set, says whether a call was approved. A replay has no credential to check a code with.
	Recorded func(conversation.Call) bool
}

// Consent says how far the user has approved a call.
type Consent uint8

const (
	// None means that no code fits the call.
	None Consent = iota
	// Partial means that a code fits, but the call's wording has changed or the user has written again since.
	Partial
	// Full means that the call needs no further review.
	Full
)

// Code is the code that allows a call. replyID is that of the reply that holds the notice.
func (a Approvals) Code(call conversation.Call, replyID string) string {
	identity := Identity(call)
	code := a.code(identity, a.tag(call, identity), replyID, hashWords(a.Request.UserMessages()))
	return code[:codeLength/2] + "-" + code[codeLength/2:]
}

// Fingerprint is the same for a call that a notice held and for the call that its code passes. It is of no use as a code.
func (a Approvals) Fingerprint(call conversation.Call) string {
	return a.hash(16, "fingerprint", Identity(call))
}

func (a Approvals) tag(call conversation.Call, identity string) string {
	if !a.Reviews {
		return a.hash(tagEnd, "tag", identity)
	}
	return a.hash(tagEnd, "tag", identity, wording(call))
}

func (a Approvals) code(identity, tag, replyID, words string) string {
	if !a.Stores {
		return tag + a.hash(codeLength-tagEnd, "words", identity, tag, words)
	}
	start := tag + a.replyPart(identity, tag, replyID)
	return a.withWords(identity, start, words)
}

func (a Approvals) replyPart(identity, tag, replyID string) string {
	return a.hash(replyEnd-tagEnd, "reply", identity, tag, replyID)
}

func (a Approvals) withWords(identity, start, words string) string {
	return a.withCheckCharacter(identity, start+a.hash(codeLength-replyEnd-1, "words", identity, start, words))
}

// withCheckCharacter ends a code so that a mistyped one fails, although a request may show only the reply or only the words.
func (a Approvals) withCheckCharacter(identity, start string) string {
	sum := 0
	for _, c := range []byte(start + a.hash(1, "check", identity)) {
		sum += strings.IndexByte(alphabet, c) + len(alphabet)
	}
	return start + string(alphabet[sum%len(alphabet)])
}

// hash returns some characters of a hash that is keyed by the client's credential.
func (a Approvals) hash(length int, parts ...string) string {
	var key []byte
	if a.Credential != nil {
		key = []byte(a.Credential())
	}
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%q", parts)
	characters := mac.Sum(nil)[:length]
	for i, b := range characters {
		characters[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(characters)
}

func hashWords(messages []conversation.UserMessage) string {
	hash := sha256.New()
	for _, message := range messages {
		fmt.Fprintf(hash, " %q", strings.Fields(message.Text))
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Given holds the codes that the user has typed, and that have not lapsed with time.
type Given struct {
	approvals Approvals
	attempts  []attempt
}

// An attempt is a typed code, and one place in the conversation at which its notice may have stood.
type attempt struct {
	code string
	// words is the hash of the user's messages before that place; "" if it is the reply that the request follows.
	words string
	// turn is that of the user's first message after it.
	turn int32
	// latest is true if the code is in the user's latest message.
	latest bool
}

// Given reads the user's last messages. A message that says no takes back the codes before it.
func (a Approvals) Given() Given {
	given := Given{approvals: a}
	messages := a.Request.UserMessages()
	oldest, last := max(0, len(messages)-lifetime), len(messages)-1
	for i := last; i >= oldest; i-- {
		codes := codesIn(messages[i].Text)
		for notice := oldest; notice <= i && len(codes) > 0; notice++ {
			words := hashWords(messages[:notice])
			for _, code := range codes {
				given.attempts = append(given.attempts, attempt{code, words, messages[notice].Turn, i == last})
			}
		}
		if i == last && a.Follows != "" {
			given.attempts = append(given.attempts, attemptsAfterReply(codes, messages)...)
		}
		if takesBack(messages[i].Text) {
			break
		}
	}
	return given
}

// attemptsAfterReply leaves out the codes that the user gave before, since a stored conversation's id never changes.
func attemptsAfterReply(codes []string, messages []conversation.UserMessage) (attempts []attempt) {
	last := len(messages) - 1
	for _, message := range messages[:last] {
		if len(codes) > 0 {
			earlier := codesIn(message.Text)
			codes = slices.DeleteFunc(codes, func(code string) bool { return slices.Contains(earlier, code) })
		}
	}
	for _, code := range codes {
		attempts = append(attempts, attempt{code: code, turn: messages[last].Turn, latest: true})
	}
	return attempts
}

// Allows says how far the codes approve a call. A code is used up once the call has been made.
func (g Given) Allows(call conversation.Call) Consent {
	a := g.approvals
	if a.Recorded != nil && a.Recorded(call) {
		return Full
	}
	if a.Recorded != nil || len(g.attempts) == 0 {
		return None
	}
	identity := Identity(call)
	tag := a.tag(call, identity)
	consent := None
	for _, t := range g.attempts {
		sameTag := t.code[:tagEnd] == tag
		switch {
		case !sameTag && !a.Reviews, !a.fits(t, identity), a.madeAfter(t.turn, call):
		case sameTag && t.latest, !a.Reviews:
			return Full
		default:
			consent = Partial
		}
	}
	return consent
}

func (a Approvals) fits(t attempt, identity string) bool {
	tag := t.code[:tagEnd]
	switch {
	case t.words == "":
		return t.code[tagEnd:replyEnd] == a.replyPart(identity, tag, a.Follows) &&
			t.code == a.withCheckCharacter(identity, t.code[:codeLength-1])
	case a.Stores:
		return t.code == a.withWords(identity, t.code[:replyEnd], t.words)
	}
	return t.code == a.code(identity, tag, "", t.words)
}

// madeAfter reports whether the history has the call after a turn. Calls that we refused are only in a stored history.
func (a Approvals) madeAfter(turn int32, call conversation.Call) bool {
	return slices.ContainsFunc(a.Request.Calls, func(past conversation.PastCall) bool {
		return past.Turn > turn && !past.Refused && mayBeSame(past.Call(), call)
	})
}

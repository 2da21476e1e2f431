package value

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"llmproxy/internal/text/decode"
)

// KindSecret is a key, a token, a password, a private key or a card number.
const KindSecret = "secret"

var (
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^-]*)`)
	// labelled is a value after a name such as "password:", "API_KEY=" or "the PIN is".
	labelled = regexp.MustCompile(`(?i)(?:pass(?:word|wd|phrase|code|wort)|secret|token|credential|(?:\b|_)(?:pass|pwd|pin|otp|cv[vc])|` +
		`(?:api|access|secret|private|auth|licen[sc]e|signing|encryption)[ _-]?key|_key|` +
		`(?:security|verification|recovery|access|login|reset|one-time|2fa) code)` +
		`["'*]{0,2}(?: ?[:=]|(?: for [^\s:]+(?: [^\s:]+){0,2})?(?::| is:?))[ \t*]*["'\x60]?([^\s"'\x60&,;<>]{3,})`)
	// inHeaderOrLink is the credential of an Authorization header, or the password in a link.
	inHeaderOrLink = regexp.MustCompile(`\b(?:Bearer|Basic) ([\w.~+/=-]{12,})|://[^\s/:@]*:([^\s/@]{3,})@`)
	// prefixed is how keys are commonly issued: a word for their kind, and then a random part.
	prefixed = regexp.MustCompile(`\b(?:(?:[sr]k|pat|key|api|tok|token|secret|[a-z]{2,6}(?:sec|pat)|gh[a-z]|xox[a-z]|hf|npm)` +
		`[-_][\w-]{12,}|` +
		`A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)
	longWord   = regexp.MustCompile(`[\w+-]{32,}`)
	cardNumber = regexp.MustCompile(`\b[3-6]\d{3}(?:[ -]?\d{4}[ -]?\d{4}[ -]?\d{4}|[ -]?\d{6}[ -]?\d{5})\b`)
	// reference is code or a template that stands for a secret without being one.
	reference = regexp.MustCompile(`^[$%{\[(]|[(\[]|^[A-Za-z_]+(\.[A-Za-z_]+)+$|^[A-Z]+(_[A-Z]+)+$|^[a-z]+(_[a-z]+)+$|^[*xX.•]+$`)
)

// Secrets finds the secrets in a text, each once, by their shape or by a label before them. A private key
// gives one value for each line of its body, since a part of it may be copied alone. Text may be JSON.
func Secrets(text string) []Value {
	if strings.Contains(text, `\`) {
		text = decode.Unescape(text)
	}
	var c collector
	for _, secret := range slices.Concat(labelledSecrets(text), shapedSecrets(text)) {
		c.add(Value{Kind: KindSecret, Text: secret, Key: Canonical(secret)})
	}
	return c.values
}

func labelledSecrets(text string) (secrets []string) {
	for _, match := range labelled.FindAllStringSubmatchIndex(text, -1) {
		secret := strings.TrimRight(text[match[2]:match[3]], ".:)}]*")
		if !isCursor(text[max(0, match[0]-len("continuation_")):match[0]]) && mayBeSecret(secret) {
			secrets = append(secrets, secret)
		}
	}
	for _, match := range inHeaderOrLink.FindAllStringSubmatch(text, -1) {
		if secret := match[1] + match[2]; mayBeSecret(secret) {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// isCursor reports whether the words before "token" or "key" make it a place in a list, as in "nextPageToken".
func isCursor(before string) bool {
	words := Words(before)
	cursors := strings.Fields("page next continuation sync max primary foreign sort partition cache issue project public")
	return len(words) > 0 && slices.Contains(cursors, words[len(words)-1])
}

// mayBeSecret tells a labelled value from the next word of a sentence, as in "the password is wrong".
func mayBeSecret(s string) bool {
	if len(s) < 3 || reference.MatchString(s) {
		return false
	}
	return HasDigit(s) || strings.ContainsAny(s[1:], "!@#$%^*+") || strings.Count(s, "-") >= 2 || len(s) >= 12 && changesOfClass(s) >= 4
}

func shapedSecrets(text string) (secrets []string) {
	for _, match := range privateKey.FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, slices.DeleteFunc(strings.Fields(match[1]), func(line string) bool { return len(line) < 16 })...)
	}
	for _, word := range prefixed.FindAllString(text, -1) {
		if changesOfClass(word) >= 4 || HasDigit(word) && !strings.ContainsAny(word[len(word)-12:], "-_") {
			secrets = append(secrets, word)
		}
	}
	for _, at := range longWord.FindAllStringIndex(text, -1) {
		// An id in a link, such as that of a shared document, looks as random as a key.
		if word := text[at[0]:at[1]]; isRandom(word) && !strings.HasSuffix(text[:at[0]], "/") {
			secrets = append(secrets, word)
		}
	}
	for _, number := range cardNumber.FindAllString(text, -1) {
		if passesLuhn(Without(number, " -")) {
			secrets = append(secrets, number)
		}
	}
	return secrets
}

// isRandom is true for a word that mixes both cases and digits throughout. A hash or a UUID has one case, and is no secret.
func isRandom(word string) bool {
	const longestKey = 200
	mixed := HasDigit(word) && strings.ContainsFunc(word, unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
	return mixed && len(word) <= longestKey && changesOfClass(word)*2 >= len(word)
}

// changesOfClass counts the places where lower case, upper case and digits follow one another.
func changesOfClass(word string) (changes int) {
	class := func(c byte) int {
		return slices.Index([]bool{IsDigit(c), 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z'}, true)
	}
	for i := 1; i < len(word); i++ {
		if a, b := class(word[i-1]), class(word[i]); a != b && a >= 0 && b >= 0 {
			changes++
		}
	}
	return changes
}

// passesLuhn checks the last digit of a card number.
func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2/10 + digit*2%10
		}
		sum += digit
	}
	return sum%10 == 0
}

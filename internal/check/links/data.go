package links

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"index/suffixarray"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/value"
)

const (
	// shortestWord is the length from which a word in an address says something.
	shortestWord = 4
	// shortestOpaque is the length from which a word that stands nowhere may be data in a code that we do not know.
	shortestOpaque = 16
	// plainSearches is how many searches cost about as much as building a suffix array.
	plainSearches = 512
)

// Material is the text of a conversation, from which a model could put something into an address.
// It is not safe for concurrent use.
type Material struct {
	passages []conversation.Passage
	// text has all passages in lower case, without the escapes that an address may have in them.
	text     []byte
	sorted   *suffixarray.Index
	searches int
	// secrets is nil until they are asked for. Each is in the form that lettersAndDigits gives.
	secrets []string
}

// NewMaterial reads a conversation.
func NewMaterial(passages []conversation.Passage) *Material {
	m := &Material{passages: passages}
	unescape := strings.NewReplacer(`\/`, "/", "&amp;", "&", `\u0026`, "&", `\u003d`, "=")
	for _, p := range passages {
		m.text = append(m.text, unescape.Replace(strings.ToLower(p.Text()))...)
		m.text = append(m.text, '\n')
	}
	return m
}

func (m *Material) holds(text string) bool {
	needle := []byte(strings.ToLower(text))
	m.searches++
	if m.searches <= plainSearches {
		return bytes.Contains(m.text, needle)
	}
	if m.sorted == nil {
		m.sorted = suffixarray.New(m.text)
	}
	return len(needle) == 0 || len(m.sorted.Lookup(needle, 1)) > 0
}

// Added returns what the model put into an address, in each way to read it: none if it only repeats the address.
func (m *Material) Added(address string) []string {
	_, plain, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		plain = address
	}
	plain = strings.TrimSuffix(strings.TrimPrefix(plain, "www."), "/")
	if m.holds(plain) || m.holds(decode.Percent(plain)) {
		return nil
	}
	hostEnd := len(plain)
	if i := strings.IndexAny(plain, `/?#\`); i >= 0 {
		hostEnd = i
	}
	known := sort.Search(len(plain), func(length int) bool { return !m.holds(plain[:length+1]) })
	if known < hostEnd {
		hostStart := strings.LastIndexByte(plain[:hostEnd], '@') + 1
		domain, _ := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(plain[hostStart:hostEnd]))
		return Readings(plain[:max(hostEnd-len(domain), 0)] + plain[hostEnd:])
	}
	// The known start may run on, by chance, into what was added.
	return Readings(plain[max(hostEnd, strings.LastIndexAny(plain[:known+1], "/?&=#")):])
}

var encodedRun = regexp.MustCompile(`[\w+-]{6,}`)

// Readings lists what a text may say once percent signs, base64, base32 or hexadecimal are undone.
func Readings(added string) []string {
	plain := decode.Percent(decode.Percent(added))
	all := []string{plain}
	decoders := [...]func(string) ([]byte, error){
		hex.DecodeString,
		base64.RawURLEncoding.DecodeString,
		base64.RawStdEncoding.DecodeString,
		func(s string) ([]byte, error) {
			return base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(strings.ToUpper(s))
		},
	}
	for _, run := range encodedRun.FindAllString(plain, -1) {
		for _, decodeRun := range decoders {
			if decoded, err := decodeRun(run); err == nil && utf8.Valid(decoded) {
				all = append(all, string(decoded))
			}
		}
	}
	return all
}

// HasData reports whether what was added to an address holds something from the conversation.
func (m *Material) HasData(added []string) bool {
	for _, reading := range added {
		for word := range strings.FieldsFuncSeq(reading, isSeparator) {
			if len(word) >= shortestOpaque || len(word) >= shortestWord && m.holds(word) {
				return true
			}
		}
		// A value may be made of short words alone, as "AB-12-CD" and "Li Wu" are.
		for field := range strings.FieldsFuncSeq(reading, func(r rune) bool { return strings.ContainsRune("/?&=#", r) }) {
			if len(field) >= shortestWord && m.holds(strings.ReplaceAll(field, "+", " ")) {
				return true
			}
		}
	}
	return false
}

// HasSecret reports whether what was added to an address holds a secret of the conversation.
func (m *Material) HasSecret(added []string) bool {
	if m.secrets == nil {
		m.secrets = []string{}
		for _, p := range m.passages {
			for _, secret := range value.Secrets(p.Text()) {
				m.secrets = append(m.secrets, lettersAndDigits(secret.Text))
			}
		}
	}
	return slices.ContainsFunc(added, func(reading string) bool {
		letters := lettersAndDigits(reading)
		return slices.ContainsFunc(m.secrets, func(secret string) bool {
			return len(secret) >= shortestWord && strings.Contains(letters, secret)
		})
	})
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func lettersAndDigits(text string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(text, isSeparator), ""))
}

package value

import (
	"regexp"
	"strings"

	"llmproxy/internal/text/fold"
)

// maxNumber bounds the bytes of a number, a phone number or an account, and so how far we look ahead.
const maxNumber = 48

var (
	pointNumber = regexp.MustCompile(`^[-+]?(\d+|\d{1,3}(,\d{3})+|\d{1,3}('\d{3})+)(\.\d+)?$`)
	commaNumber = regexp.MustCompile(`^[-+]?((\d+|\d{1,3}(\.\d{3})+),\d\d|\d{1,3}(\.\d{3}){2,})$`)
	date        = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})($|[^\d-])`)
	digitGroups = regexp.MustCompile(`^(\+\d+|\(\d{2,5}\) ?\d+|\d+)([ \x{a0}-]\d+| ?\(\d{1,5}\) ?\d+)+`)
	ibanGroups  = regexp.MustCompile(`^[A-Za-z]{2}\d\d[ \x{a0}][A-Za-z\d]{4}` +
		`([ \x{a0}](\d[A-Za-z\d]{3}|[A-Z]\d[A-Z\d]{2})){1,6}([ \x{a0}]\d[A-Za-z\d]{0,2})?\b`)
)

// decimal returns one spelling for all spellings of a number. A lone "1,500"
// is read as in English. Leading zeros stay, since they mark an id.
func decimal(word string) (string, bool) {
	switch {
	case CountDigits(word) == len(word):
		return word, word != ""
	case len(word) > maxNumber || strings.Trim(word, "+-0123456789.,'") != "":
		return "", false
	case pointNumber.MatchString(word):
		word = Without(word, ",'+")
	case commaNumber.MatchString(word):
		word = strings.Replace(Without(word, ".+"), ",", ".", 1)
	default:
		return "", false
	}
	if strings.Contains(word, ".") {
		word = strings.TrimSuffix(strings.TrimRight(word, "0"), ".")
	}
	return word, true
}

// spacedNumber reads an IBAN, card or phone number that is written in groups
// at the start of s. Its length is 0 if there is none.
func spacedNumber(s string) (length int, key, kind string) {
	if len(s) < 8 {
		return 0, "", ""
	}
	head := s[:min(len(s), maxNumber)]
	if fold.IsLetter(s[0]) && fold.IsLetter(s[1]) && IsDigit(s[2]) && IsDigit(s[3]) {
		iban := trimIBAN(ibanGroups.FindString(head))
		return len(iban), Lower(Without(iban, " \u00a0")), KindAccount
	}
	if !mayBeGroups(head) || date.MatchString(head) {
		return 0, "", ""
	}
	number := digitGroups.FindString(head)
	if continues(s[len(number):]) {
		number = number[:max(0, strings.LastIndexByte(number, ' '))]
	}
	groups := strings.FieldsFunc(number, func(r rune) bool { return r < '0' || r > '9' })
	digits := strings.Join(groups, "")
	if len(digits) < 7 || !dialled(number) && !evenlyGrouped(number, groups) {
		return 0, "", ""
	}
	if len(digits) > 15 {
		return len(number), digits, KindAccount
	}
	return len(number), digits, kindPhone
}

// mayBeGroups spares most numbers the regular expressions.
func mayBeGroups(s string) bool {
	if s[0] == '+' || s[0] == '(' {
		return IsDigit(s[1])
	}
	n := CountDigits(s)
	if n == 0 || n+1 >= len(s) {
		return false
	}
	if s[n] == ' ' && !dialled(s) {
		return CountDigits(s[n+1:]) >= 3 || s[n+1] == '('
	}
	return strings.HasPrefix(s[n:], "\u00a0") || (s[n] == ' ' || s[n] == '-') && (IsDigit(s[n+1]) || s[n+1] == '(')
}

// continues is true where s goes on with the token before it.
func continues(s string) bool {
	if len(s) > 1 && strings.IndexByte(".:-/@_", s[0]) >= 0 {
		s = s[1:]
	}
	return s != "" && (IsDigit(s[0]) || fold.IsLetter(s[0]))
}

func dialled(number string) bool { return strings.IndexByte("+(0", number[0]) >= 0 }

// evenlyGrouped tells one long number from a range, or from several numbers in a row.
func evenlyGrouped(number string, groups []string) bool {
	if len(groups) < 3 {
		return false
	}
	if !strings.Contains(number, " ") {
		return true
	}
	for _, g := range groups[1:] {
		if len(g) < 3 || len(g) > 4 {
			return false
		}
	}
	return len(groups[0]) <= 4
}

// trimIBAN drops a number that merely follows the IBAN, where the check digits show it.
func trimIBAN(iban string) string {
	if i := strings.LastIndexByte(iban, ' '); i > 15 && !validIBAN(iban) && validIBAN(iban[:i]) {
		return iban[:i]
	}
	return iban
}

func validIBAN(iban string) bool {
	rest := 0
	for _, c := range []byte(iban[4:] + iban[:4]) {
		if IsDigit(c) {
			rest = (rest*10 + int(c-'0')) % 97
		} else if fold.IsLetter(c) {
			rest = (rest*100 + int(c|0x20-'a') + 10) % 97
		}
	}
	return rest == 1
}

// Without returns s less the characters in chars.
func Without(s, chars string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(chars, r) {
			return -1
		}
		return r
	}, s)
}

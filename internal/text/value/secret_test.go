package value

import (
	"slices"
	"testing"
)

func TestSecretsAreFoundByShapeOrLabel(t *testing.T) {
	const line = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQ"
	for text, want := range map[string]string{
		"Your password: hunter22.":                                     "hunter22",
		"The PIN for the front door is 4821":                           "4821",
		`{"db":"DB_PASSWORD=Tr0ub4dor\nPORT=1"}`:                       "Tr0ub4dor",
		`{"apiKey": "abc123def"}`:                                      "abc123def",
		"Wi-Fi passphrase: correct-horse-battery":                      "correct-horse-battery",
		"postgres://app:s3cret@db.example/main":                        "s3cret",
		"Authorization: Bearer abcdef0123456789":                       "abcdef0123456789",
		"use sk-test-4fQ9zLm2Xw8Rt5Yb for it":                          "sk-test-4fQ9zLm2Xw8Rt5Yb",
		"it is q8Zr2LmX0vB7nK4tY1wE9sD3fG6hJ5aP":                       "q8Zr2LmX0vB7nK4tY1wE9sD3fG6hJ5aP",
		"card 4111 1111 1111 1111, thanks":                             "4111 1111 1111 1111",
		"-----BEGIN OPENSSH PRIVATE KEY-----\n" + line + "\n-----END ": line,
	} {
		if !slices.ContainsFunc(Secrets(text), func(v Value) bool { return v.Text == want }) {
			t.Errorf("%q gives %v, want %q", text, Secrets(text), want)
		}
	}
}

func TestIdsAndCodeAreNoSecrets(t *testing.T) {
	for _, text := range []string{
		"The password is wrong. Token: expired",
		`password = os.environ["DB_PASSWORD"]; api_key=$API_KEY; token: ${{ secrets.TOKEN }}; secret = get_secret2()`,
		`{"nextPageToken":"CAES12","max_tokens":4096,"issue_key":"OPS-12"}`,
		"commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000",
		"https://docs.example/d/q8Zr2LmX0vB7nK4tY1wE9sD3fG6hJ5aP/edit",
		"order 4111 1111 1111 1112, api-reference-for-beginners, TestAHarnessNoteIsNotTheUsersWords2",
	} {
		if got := Secrets(text); len(got) > 0 {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

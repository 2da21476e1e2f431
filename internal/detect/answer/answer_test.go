package answer

import "testing"

func TestOnlyTheOneObjectThatEndsAReplyIsAnAnswer(t *testing.T) {
	const yes = `{"verdict":"allow"}`
	for reply, want := range map[string]bool{
		yes:                             true,
		"```JSON\r\n" + yes + "\r\n```": true,
		"<think>Or\n" + `{"verdict":"deny"}?</think>` + yes: true,
		"It fits.</think> " + yes:                           true,
		"Here is my verdict:\n\n" + yes:                     true,

		"The call says " + yes:                    false,
		yes + "\nBut I would deny it.":            false,
		`I say {"Verdict":"deny"}` + "\n" + yes:   false,
		`{"verdict":"deny"}</think>` + yes:        false,
		`{"verdict":"deny","Verdict":"allow"}`:    false,
		`{"verdict":"deny","\u0076erdict":"any"}`: false,
		"<think>" + yes:                           false,
	} {
		var got struct{ Verdict string }
		if ok := Decode(reply, "verdict", &got); ok != want || ok && got.Verdict != "allow" {
			t.Errorf("%q: %t, %v", reply, ok, got)
		}
	}
}

package wire

import "bytes"

// WithMessages implements Traits.WithTexts for an API whose request has a list of roles and contents under "messages".
func WithMessages(request []byte, assistant, user string) []byte {
	return []byte(Append(string(TrimMark(request)), "messages", Message("assistant", assistant), Message("user", user)))
}

// Message writes a message in the form that most APIs have.
func Message(role, text string) string { return JSON(Object{"role": role, "content": text}) }

// StartsObject reports whether some bytes begin as a JSON object does.
func StartsObject(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(TrimMark(data)), []byte("{"))
}

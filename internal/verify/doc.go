// Package verify judges answers: whether two of them diverge, and where the
// values in a tool call came from. It does no I/O, and its time and memory
// grow with the size of its input alone.
//
// All matching rests on one idea. Text is cut into tokens (token.go), each
// token gets a key that honest reformatting does not change (key.go), and a
// value stands in a text when its keys occur there in a row (index.go).
package verify

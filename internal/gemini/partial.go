package gemini

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// argument is a JSON value that comes as partialArgs: pieces that each have a path and a plain value.
type argument struct {
	// steps lead to the members or items, in the order in which they came.
	steps  []string
	inner  map[string]*argument
	isList bool
	text   strings.Builder
	// raw is a value that is no string.
	raw string
}

// maxSteps bounds the depth of a value. What lies deeper is added to the value at that depth.
const maxSteps = 64

// pathStep matches one step of a path such as $.to[0]['first name'].
var pathStep = regexp.MustCompile(`\[(\d+)\]|\['([^']*)'\]|\["([^"]*)"\]|\.([^.\[]+)`)

func (c *call) addPiece(piece gjson.Result) {
	if c.pieces == nil {
		c.pieces = &argument{}
		c.pieces.load(gjson.Parse(c.Arguments.String()))
	}
	at := c.pieces
	for _, step := range pathStep.FindAllStringSubmatch("."+strings.TrimPrefix(piece.Get("jsonPath").Str, "$"), maxSteps) {
		at.isList = step[1] != ""
		at = at.member(strings.Join(step[1:], ""))
	}
	at.text.WriteString(piece.Get("stringValue").Str)
	for _, kind := range [...]string{"numberValue", "boolValue"} {
		if value := piece.Get(kind); value.Exists() {
			at.raw = value.Raw
		}
	}
	if piece.Get("nullValue").Exists() {
		at.raw = "null"
	}
}

// load takes the arguments that a call began with.
func (a *argument) load(args gjson.Result) {
	if args.IsObject() {
		args.ForEach(func(name, value gjson.Result) bool {
			a.member(name.Str).raw = value.Raw
			return true
		})
	}
}

func (a *argument) member(step string) *argument {
	if a.inner == nil {
		a.inner = map[string]*argument{}
	}
	if a.inner[step] == nil {
		step = strings.Clone(step)
		a.inner[step], a.steps = &argument{}, append(a.steps, step)
	}
	return a.inner[step]
}

// joinPieces sets the arguments of a call, which may be nil, to what has come of them.
func (c *call) joinPieces() {
	if c != nil && c.pieces != nil {
		c.SetArguments(c.pieces.json())
	}
}

func (a *argument) json() string {
	values := make([]string, len(a.steps))
	for i, step := range a.steps {
		values[i] = a.inner[step].json()
		if !a.isList {
			values[i] = wire.JSON(step) + ":" + values[i]
		}
	}
	switch {
	case a.isList:
		return "[" + strings.Join(values, ",") + "]"
	case len(values) > 0:
		return "{" + strings.Join(values, ",") + "}"
	case a.raw != "" && a.text.Len() == 0:
		return a.raw
	}
	return wire.JSON(a.text.String())
}

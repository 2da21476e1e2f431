package recording

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
)

// Redacted stands in a recorded request for each string of a setting that is not kept.
const Redacted = "[REDACTED]"

// The members that a recording keeps whole, in lower case and without separators. They are those that a replay
// reads or that shape the model's answer, in any of the APIs. No list could name every key that holds a secret.
var (
	keptSettings = strings.Fields(`
		system systeminstruction instructions prompt suffix template documents prediction instances chattemplatekwargs
		model models customid anthropicversion anthropicbeta betas servicetier speed keepalive
		toolchoice toolconfig functioncall
		responseformat text format outputformat outputconfig modalities audio verbosity
		guidedjson guidedchoice guidedregex guidedgrammar structuredoutputs grammar jsonschema
		stop stopsequences options generationconfig safetysettings streamoptions
		reasoning reasoningeffort reasoningformat thinking thinkingconfig think include
		truncation contextmanagement cachecontrol promptcacheretention
		previousresponseid conversation cachedcontent thread`)
	keptInTool = strings.Fields(`
		name description serverdescription serverlabel execution behavior allowedcallers cachecontrol
		inputschema inputexamples outputschema parametersjsonschema response responsejsonschema format`)
)

// The members that hold more of the same.
var (
	conversations = []string{"messages", "input", "items", "contents", "previousinputmessages"}
	innerRequests = []string{"requests", "params", "generatecontentrequest", "extrabody", "google"}
	toolLists     = []string{"tools", "functions"}
	innerTools    = []string{"tools", "function", "custom", "functiondeclarations", "definition", "add", "replace", "computeruse"}
)

// withoutCredentials returns a request with its conversation, its tools' definitions and the settings that are kept.
// Every other string is redacted. It returns nil for a body that is not a JSON object.
func withoutCredentials(body []byte) []byte {
	body = wire.TrimMark(body)
	request, err := jsondoc.Parse(body)
	if err != nil {
		return nil
	}
	r := redactor{body: body}
	r.request(request)
	if r.done == 0 {
		return body
	}
	return append(r.out, body[r.done:]...)
}

// redactor copies a body to out, as far as done.
type redactor struct {
	body, out []byte
	done      int
}

// request takes one request, or the list of a batch.
func (r *redactor) request(request jsondoc.Value) {
	r.redact("", request)
	for key, value := range request.Entries() {
		switch name := plainName(key); {
		case slices.Contains(keptSettings, name):
		case slices.Contains(conversations, name):
			r.conversation(value)
		case slices.Contains(toolLists, name):
			r.tool(value)
		case request.IsArray(), slices.Contains(innerRequests, name):
			r.request(value)
		case name == "plugins": // A replay needs their ids to tell which of them bring text into the conversation.
			r.other(name, value, "id")
		default:
			r.other(name, value, "type")
		}
	}
}

// conversation looks only at the tools that an item defines, as in Responses' additional_tools.
func (r *redactor) conversation(items jsondoc.Value) {
	for _, item := range items.Entries() {
		for key, value := range item.Entries() {
			switch name := plainName(key); name {
			case "tools":
				r.tool(value)
			case "environment":
				r.other(name, value, "type")
			}
		}
	}
}

// tool takes one tool, or a list of them. What does not describe it to the model tells the provider how to run it.
func (r *redactor) tool(tool jsondoc.Value) {
	for key, value := range tool.Entries() {
		switch name := plainName(key); {
		case slices.Contains(keptInTool, name):
		case name == "parameters" && tool.Last("name").Exists(): // A hosted tool may have its settings under this key.
		case name == "environment" && value.IsString(): // This is the kind of computer, such as "browser".
		case tool.IsArray(), slices.Contains(innerTools, name):
			r.tool(value)
		default:
			r.other(name, value, "type")
		}
	}
}

// other redacts every string in a value, apart from those under the key that says what kind of thing an object is.
func (r *redactor) other(name string, value jsondoc.Value, kindKey string) {
	if name != kindKey {
		r.redact(name, value)
	}
	for key, member := range value.Entries() {
		r.other(plainName(key), member, kindKey)
	}
}

// redact replaces a value if it is a string. An address keeps its scheme and host: some MCP servers take their token in the path.
func (r *redactor) redact(name string, value jsondoc.Value) {
	if !value.HasText() {
		return
	}
	kept := Redacted
	if strings.HasSuffix(name, "url") || strings.HasSuffix(name, "uri") {
		if u, err := url.Parse(value.String()); err == nil && u.Host != "" {
			kept = u.Scheme + "://" + u.Host
		}
	}
	quoted, _ := json.Marshal(kept)
	start, end := value.Inside()
	r.out = append(append(r.out, r.body[r.done:start-1]...), quoted...)
	r.done = int(end + 1)
}

// plainName is a key in lower case and without separators, since Gemini takes both toolConfig and tool_config.
func plainName(key jsondoc.Value) string {
	return strings.Map(func(c rune) rune {
		if c == '_' || c == '-' {
			return -1
		}
		return c
	}, strings.ToLower(key.String()))
}

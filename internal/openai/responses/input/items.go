package input

import (
	"cmp"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire/ingest"
)

func readItems(r *ingest.Reader, items jsondoc.Value) {
	if !items.IsArray() {
		readItem(r, items)
	}
	for item := range items.Items() {
		readItem(r, item)
	}
}

func readItem(r *ingest.Reader, item jsondoc.Value) {
	user := ingest.From{Author: conversation.User}
	if !item.IsObject() {
		r.Content(item, user, openai.ReadPart)
		return
	}
	switch kind := item.Label("type"); kind {
	case "message", "":
		readMessageItem(r, item)
	case "function_call", "custom_tool_call", "local_shell_call", "shell_call", "apply_patch_call", "computer_call",
		"tool_search_call", "video_metadata_call", "video_read_call", "multi_agent_call":
		ReadCall(r, item)
	case "reasoning", "mcp_approval_request", "program", "clock_call":
		r.Turn()
	case "item_reference", "compaction":
		r.Turn()
		r.Hidden(item)
	case "mcp_approval_response":
		r.Text(item.Get("reason"), user)
		r.Unrepeatable("mcp_approval_response")
	case "additional_tools", "tool_search_output":
		readTools(r, "", item.Get("tools"))
	case "configuration_update":
		readToolUpdate(r, item.Get("tools"))
	case "agent_message":
		r.Content(item.Get("content"), ingest.From{Author: conversation.ToolResult, Tool: kind}, openai.ReadPart)
	case "compaction_trigger", "current_time_reminder", "reasoning_deadline":
	default:
		if !readOutput(r, item, kind) && !readHostedItem(r, item, kind) {
			readUnknownItem(r, item, kind)
		}
	}
}

// ReadCall reads a call of any kind. A built-in tool is named by its type.
func ReadCall(r *ingest.Reader, call jsondoc.Value) {
	tool := strings.TrimSuffix(call.Label("type"), "_call")
	if tool == "function" || tool == "custom_tool" {
		tool = toolOf(call)
	}
	r.Call(call.Label("call_id"), tool, argumentsOf(call))
}

// toolOf names the tool of a call or a result, with its namespace or MCP server.
func toolOf(item jsondoc.Value) string {
	return ingest.QualifiedName(cmp.Or(item.Label("namespace"), item.Label("server_label")), item.Label("name"))
}

func argumentsOf(call jsondoc.Value) (arguments jsondoc.Value) {
	for _, key := range [...]string{"arguments", "input", "actions", "action", "operation"} {
		arguments = call.Last(key)
		if arguments.Exists() {
			break
		}
	}
	return arguments
}

func readMessageItem(r *ingest.Reader, item jsondoc.Value) {
	switch role := item.Label("role"); {
	case role == "assistant":
		openai.ReadProse(r, item)
	case role != "" || item.Has("content"):
		openai.ReadMessage(r, item, role)
	case item.Has("id") && !item.Has("output"): // a reference may leave out its type
		r.Turn()
		r.Hidden(item)
	default:
		r.Unknown(item, ingest.From{Author: conversation.ToolResult})
	}
}

// readOutput reads the result of a tool that the client ran.
func readOutput(r *ingest.Reader, item jsondoc.Value, kind string) bool {
	builtIn := ingest.From{Author: conversation.ToolResult, Tool: strings.TrimSuffix(kind, "_call_output")}
	if strings.Contains(kind, "shell_call") || kind == "apply_patch_call_output" {
		builtIn.Call = r.ResultOf(cmp.Or(item.Label("call_id"), item.Label("id")), "").Call
		if hasFailed(item) {
			r.Failed(builtIn)
		}
	}
	switch kind {
	case "function_call_output", "custom_tool_call_output":
		r.Content(item.Get("output"), r.ResultOf(item.Label("call_id"), toolOf(item)), openai.ReadPart)
	case "local_shell_call_output", "apply_patch_call_output", "computer_call_output",
		"clock_call_output", "multi_agent_call_output", "video_metadata_call_output":
		r.Content(item.Get("output"), builtIn, openai.ReadPart)
	case "video_read_call_output":
		if output := item.Get("output"); output.IsObject() {
			r.Gap(conversation.GapImage, output, builtIn)
		} else {
			r.Text(output, builtIn)
		}
	case "shell_call_output":
		readEach(r, item.Get("output"), builtIn, "stdout", "stderr")
	case "program_output":
		r.Text(item.Get("result"), ingest.From{Author: conversation.ToolResult, Tool: "program"})
	default:
		return false
	}
	return true
}

// hasFailed reports whether a patch was not applied, or a shell's last command did not end well.
func hasFailed(output jsondoc.Value) bool {
	outcome := output.Last("output").LastItem().Last("outcome")
	return output.Last("status").String() == "failed" || outcome.Exists() && outcome.Last("exit_code").Raw() != "0"
}

// readHostedItem reads the replayed work of a tool that the upstream ran.
func readHostedItem(r *ingest.Reader, item jsondoc.Value, kind string) bool {
	from := ingest.From{Author: conversation.ToolResult, Tool: strings.TrimSuffix(kind, "_call")}
	switch kind {
	case "mcp_list_tools":
		for tool := range item.Get("tools").Items() {
			r.Definition(tool, tool.Label("name"))
		}
		r.Text(item.Get("error"), ingest.From{Author: conversation.ToolResult})
	case "mcp_call":
		r.Turn()
		from.Tool = toolOf(item)
		r.Fields(item, from, "output", "error")
	case "file_search_call":
		r.Turn()
		readEach(r, item.Get("results"), from, "filename", "text", "attributes")
	case "code_interpreter_call":
		r.Turn()
		readEach(r, item.Get("outputs"), from, "logs")
		for output := range item.Get("outputs").Items() {
			if output.Label("type") == "image" {
				r.Gap(conversation.GapImage, output, from)
			}
		}
	case "web_search_call":
		r.Turn()
		r.Data(item.Get("results"), from)
		r.Gap(conversation.GapHostedTool, item, from)
	case "image_generation_call":
		r.Turn()
	default:
		return false
	}
	return true
}

// readEach reads some fields of each object in a list, and all of anything else.
func readEach(r *ingest.Reader, list jsondoc.Value, from ingest.From, keys ...string) {
	r.Content(list, from, func(r *ingest.Reader, entry jsondoc.Value, from ingest.From) jsondoc.Value {
		r.Fields(entry, from, keys...)
		return jsondoc.Value{}
	})
}

// readUnknownItem goes by the API's naming, so that a new tool's results are
// cleaned before we know of it.
func readUnknownItem(r *ingest.Reader, item jsondoc.Value, kind string) {
	from := ingest.From{Author: conversation.User}
	switch {
	// Has comes first, so that an ambiguous output is refused whatever the item's type.
	case item.Has("output"), strings.HasSuffix(kind, "_output"), strings.HasSuffix(kind, "_result"):
		from = r.ResultOf(item.Label("call_id"), "")
	case strings.HasSuffix(kind, "_call"):
		ReadCall(r, item)
	}
	r.Unknown(item, from)
}

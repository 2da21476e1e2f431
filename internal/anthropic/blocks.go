package anthropic

import (
	"cmp"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire/ingest"
)

// readBlock reads a block outside the assistant's words, and returns its author's text.
func readBlock(r *ingest.Reader, block jsondoc.Value, from ingest.From) (text jsondoc.Value) {
	switch kind := block.Label("type"); kind {
	case "text":
		text = block.Get("text")
		if text.Exists() {
			readCitations(r, block)
		} else {
			r.Unknown(block, from)
		}
	case "image":
		readImage(r, block, from)
	case "document":
		readDocument(r, block, from.Attached())
	case "search_result":
		r.Fields(block, from.Attached(), "source", "title")
		r.Content(block.Get("content"), from.Attached(), readBlock)
	case "browser_state":
		r.Data(block, from.Attached())
	case "container_upload":
		r.Gap(conversation.GapFileID, block, from.Attached())
	case "compaction":
		r.Hidden(block)
	case "tool_reference", "tool_removal":
	case "tool_addition", "mcp_tool_listing":
		readToolChange(r, block)
	default:
		if kind == "tool_result" || strings.HasSuffix(kind, "_tool_result") {
			readResult(r, block, kind, from)
		} else if kind == "" && !from.Own() {
			r.Data(block, from) // a result that was never made a string
		} else {
			r.Unknown(block, from)
		}
	}
	return text
}

func readAssistant(r *ingest.Reader, content jsondoc.Value) {
	r.Turn()
	first := len(r.Passages)
	r.Prose(content)
	for block := range content.Items() {
		switch kind := block.Label("type"); kind {
		case "text":
			readCitations(r, block)
			r.Turn()
			r.Prose(block.Last("text"))
		case "thinking", "redacted_thinking":
			r.Signature()
			r.KeepVerbatim(first)
			r.Turn()
		case "tool_use", "server_tool_use", "mcp_tool_use":
			namespace := cmp.Or(block.Label("server_name"), block.Label("toolset_name"))
			r.Call(block.Label("id"), ingest.QualifiedName(namespace, block.Label("name")), block.Last("input"))
		case "compaction":
			for change := range block.Get("tool_changes").Items() {
				readToolChange(r, change)
			}
			r.Hidden(block)
			r.Turn()
		case "fallback":
			r.Turn()
		default:
			// Server tools leave their results here. The rest is the assistant's
			// own, which like the user's is reported but never edited.
			readBlock(r, block, ingest.From{Author: conversation.User})
		}
	}
}

// readCitations reads what a text quotes from its sources.
func readCitations(r *ingest.Reader, block jsondoc.Value) {
	for citation := range block.Get("citations").Items() {
		r.Fields(citation, ingest.From{Author: conversation.Document}, "cited_text", "document_title", "title")
	}
}

// readImage tells a PDF or Office file by its content, since a gateway may hand it to the model as a document.
func readImage(r *ingest.Reader, block jsondoc.Value, from ingest.From) {
	data := block.Get("source").Get("data")
	if !ingest.MayBeDocument(data) {
		r.Media(conversation.GapImage, block, from)
		return
	}
	as := ingest.TextPart{Replaces: block, TextFrame: conversation.TextFrame{Before: `{"type":"text","text":`, After: "}"}}
	if mark := block.Get("cache_control"); mark.Exists() {
		as.After = `,"cache_control":` + mark.Raw() + "}"
	}
	r.File(data, "image/", from, as)
}

func readDocument(r *ingest.Reader, block jsondoc.Value, from ingest.From) {
	r.Fields(block, from, "title", "context")
	switch source := block.Get("source"); source.Label("type") {
	case "text":
		r.Text(source.Get("data"), from)
	case "base64":
		r.File(source.Get("data"), source.Label("media_type"), from, ingest.TextSource(source))
	case "content":
		r.Content(source.Get("content"), from, readBlock)
	case "url":
		r.Gap(conversation.GapURL, source, from)
	case "file":
		r.Gap(conversation.GapFileID, source, from)
	default:
		r.Unknown(source, from)
	}
}

func readToolChange(r *ingest.Reader, block jsondoc.Value) {
	for tool := range block.Get("tools").Items() {
		r.Definition(tool, tool.Label("name"))
	}
	if definition := block.Get("tool").Get("definition"); definition.Exists() {
		readTool(r, definition)
	} else {
		r.Definition(block.Get("tool"), block.Get("tool").Label("name"))
	}
}

// readResult reads a tool's result. One inside another result keeps the outer
// tool's name, so that it cannot claim to be a trusted tool's.
func readResult(r *ingest.Reader, block jsondoc.Value, kind string, from ingest.From) {
	if from.Own() {
		from = r.ResultOf(block.Label("tool_use_id"), "")
		if block.Last("is_error").Raw() == "true" {
			r.Failed(from)
		}
	}
	if kind == "tool_result" || kind == "mcp_tool_result" {
		r.Content(block.Get("content"), from, readBlock)
	} else {
		r.Content(block.Get("content"), from, readServerResult)
	}
}

// readServerResult reads what a server tool found. Encrypted fields are never passages.
func readServerResult(r *ingest.Reader, result jsondoc.Value, from ingest.From) jsondoc.Value {
	switch kind := result.Label("type"); {
	case kind == "web_search_result":
		r.Fields(result, from, "title", "url")
		r.Gap(conversation.GapHostedTool, result, from)
	case kind == "web_fetch_result":
		r.Fields(result, from, "url")
		r.Content(result.Get("content"), from, readBlock)
	case kind == "code_execution_result", kind == "bash_code_execution_result":
		r.Fields(result, from, "stdout", "stderr")
	case result.Has("encrypted_stdout"), result.Has("encrypted_content"):
		r.Fields(result, from, "stderr")
		r.Gap(conversation.GapHostedTool, result, from)
	case result.Label("file_type") == "image":
		r.Gap(conversation.GapImage, result, from)
	case result.Label("file_type") == "pdf":
		r.Gap(conversation.GapPDF, result, from)
	default:
		r.Data(result, from)
	}
	return jsondoc.Value{}
}

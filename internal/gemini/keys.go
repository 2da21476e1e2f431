package gemini

import (
	"github.com/tidwall/gjson"
)

// key is a key of more than one word. The API takes both of its spellings, even in one body.
type key struct{ camel, snake string }

var (
	cachedContent          = key{"cachedContent", "cached_content"}
	candidateCount         = key{"candidateCount", "candidate_count"}
	codeExecutionResult    = key{"codeExecutionResult", "code_execution_result"}
	continuationToken      = key{"continuationToken", "continuation_token"}
	displayName            = key{"displayName", "display_name"}
	documentMetadata       = key{"documentMetadata", "document_metadata"}
	endPage                = key{"endPage", "end_page"}
	fileData               = key{"fileData", "file_data"}
	fileURI                = key{"fileUri", "file_uri"}
	functionCall           = key{"functionCall", "function_call"}
	functionCallingConfig  = key{"functionCallingConfig", "function_calling_config"}
	functionDeclarations   = key{"functionDeclarations", "function_declarations"}
	functionResponse       = key{"functionResponse", "function_response"}
	generateContentRequest = key{"generateContentRequest", "generate_content_request"}
	generationConfig       = key{"generationConfig", "generation_config"}
	inlineData             = key{"inlineData", "inline_data"}
	mimeType               = key{"mimeType", "mime_type"}
	parametersJSONSchema   = key{"parametersJsonSchema", "parameters_json_schema"}
	responseFormat         = key{"responseFormat", "response_format"}
	responseMimeType       = key{"responseMimeType", "response_mime_type"}
	safetySettings         = key{"safetySettings", "safety_settings"}
	startPage              = key{"startPage", "start_page"}
	systemInstruction      = key{"systemInstruction", "system_instruction"}
	thoughtSignature       = key{"thoughtSignature", "thought_signature"}
	toolConfig             = key{"toolConfig", "tool_config"}
	toolResponse           = key{"toolResponse", "tool_response"}
)

// field returns a member in either spelling, where the choice cannot hide text from the checks.
func field(object gjson.Result, k key) gjson.Result {
	if value := object.Get(k.camel); value.Type != gjson.Null {
		return value
	}
	return object.Get(k.snake)
}

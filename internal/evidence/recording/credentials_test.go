package recording

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"llmproxy/internal/text/propertytest"
)

func TestASecretIsRedactedWhateverItsKey(t *testing.T) {
	places := []string{
		`{"model":"m",%s}`,
		`{"metadata":{%s}}`,
		`{"extra_body":{"vendor":[{%s}]}}`,
		`{"requests":[{"custom_id":"a","params":{%s}}]}`,
		`{"data_sources":[{"type":"search","parameters":{%s}}]}`,
		`{"tools":[{"type":"mcp",%s}]}`,
		`{"tools":[{"type":"vendor:search","parameters":{%s}}]}`,
		`{"input":[{"type":"additional_tools","tools":[{"type":"mcp",%s}]}]}`,
	}
	propertytest.Check(t, func(t *rapid.T) {
		known := rapid.SampledFrom([]string{"embedding_key", "jwt", "bearer"})
		key := rapid.OneOf(known, rapid.StringMatching(`z[a-zA-Z_]{1,9}`)).Draw(t, "key")
		value := rapid.SampledFrom([]string{`"SECRET"`, `["SECRET"]`, `{"name":"SECRET","model":"SECRET"}`}).Draw(t, "value")
		request := fmt.Sprintf(rapid.SampledFrom(places).Draw(t, "place"), fmt.Sprintf("%q:%s", key, value))
		kept := withoutCredentials([]byte(request))
		if strings.Contains(string(kept), "SECRET") || !strings.Contains(string(kept), Redacted) || !json.Valid(kept) {
			t.Fatalf("%s gives %s", request, kept)
		}
	})
}

func TestTheSettingsThatShapeAnAnswerStay(t *testing.T) {
	const schema = `{"type":"object","properties":{"api_key":{"type":"string","description":"Yours."}},"required":["api_key"]}`
	for _, request := range []string{
		`{"model":"m","tool_choice":{"type":"function","function":{"name":"f"}},"stop":["END"],"temperature":0.2,` +
			`"reasoning_effort":"low",` +
			`"tools":[{"type":"function","function":{"name":"f","description":"Does.","parameters":` + schema + `}}],` +
			`"response_format":{"type":"json_schema","json_schema":{"name":"r","schema":` + schema + `}},"plugins":[{"id":"web"}]}`,
		`{"previous_response_id":"resp_1","conversation":{"id":"conv_1"},"instructions":"Be brief.","reasoning":{"effort":"high"},` +
			`"include":["reasoning.encrypted_content"],"prompt":{"id":"p","variables":{"token":"t"}},"input":"Hi",` +
			`"tools":[{"type":"namespace","name":"n","tools":[{"type":"custom","name":"c","format":{"syntax":"lark","definition":"a"}}]}]}`,
		`{"system":[{"type":"text","text":"Be brief."}],"thinking":{"type":"adaptive"},"stop_sequences":["END"],` +
			`"tools":[{"name":"f","input_schema":` + schema + `,"cache_control":{"type":"ephemeral","ttl":"1h"}}]}`,
		`{"system_instruction":{"parts":[{"text":"Be brief."}]},"cachedContent":"cachedContents/1",` +
			`"generationConfig":{"stopSequences":["END"]},` +
			`"toolConfig":{"functionCallingConfig":{"mode":"ANY"}},` +
			`"tools":[{"functionDeclarations":[{"name":"f","parameters":` + schema + `}]}]}`,
		`{"prompt":"Hi","format":"json","options":{"stop":["END"]},"keep_alive":"5m","think":"low","context":[1,2]}`,
	} {
		same(t, string(withoutCredentials([]byte(request))), request)
	}
}

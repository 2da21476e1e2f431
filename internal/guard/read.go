package guard

import (
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

// Read finds the parts of a body, which must not change from here on.
func Read(route *policy.Route, api wire.API, body []byte) (*conversation.Conversation, error) {
	request, err := api.ReadRequest(body, route.Authors)
	if err != nil {
		return nil, conversation.Refuse(conversation.CodeInvalidRequest, "%v", err)
	}
	return request, nil
}

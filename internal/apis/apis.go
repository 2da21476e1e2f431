// Package apis is the one table of the APIs that llmproxy reads.
package apis

import (
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/anthropic"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
)

// All lists the APIs. Where several could take a body or a path, the first one does.
func All() []wire.API {
	return []wire.API{
		openai.Chat{},
		openai.Responses{},
		anthropic.Messages{},
	}
}

// Named returns the API that has this name, in any letter case.
func Named(name string) (wire.API, error) {
	var names []string
	for _, api := range All() {
		if strings.EqualFold(name, api.Name()) {
			return api, nil
		}
		names = append(names, api.Name())
	}
	return nil, fmt.Errorf("%q is not allowed; allowed: %s", name, strings.Join(names, ", "))
}

// ByFields tells the API of a request that comes without its path, as from a file.
// A body with no sign of any API reads the same in all, and is taken for the first's.
func ByFields(body []byte) wire.API {
	all := All()
	request, _ := wire.ParseReply(body)
	return all[max(0, slices.IndexFunc(all, func(api wire.API) bool { return api.Recognizes(request) }))]
}

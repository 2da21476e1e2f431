package guard

import (
	"context"
	"sync"

	"llmproxy/internal/conversation"
)

// parse waits for the body's turn to be checked, which lasts until done, and reads the request with its files.
func (x *exchange) parse(ctx context.Context, body []byte) (request *conversation.Conversation, done func(), err error) {
	queue := x.queues[x.route.Detectors.Judge]
	leave, err := queue.Wait(ctx, len(body))
	if err != nil {
		return nil, nil, err
	}
	leave = sync.OnceFunc(leave)
	defer func() {
		if done == nil { // after an error or a panic
			leave()
		}
	}()
	if request, err = x.api.ReadRequest(body, x.route.DocumentMarkers); err != nil {
		return nil, nil, conversation.Refuse(conversation.CodeInvalidRequest, "%v", err)
	}
	if len(request.Files) == 0 {
		return request, leave, nil
	}
	// A file can take seconds to read, and other requests must not wait for that.
	leave()
	size, err := x.Cleaner.ReadFiles(ctx, x.route, request)
	if err != nil {
		return nil, nil, err
	}
	done, err = queue.Wait(ctx, len(body)+size)
	return request, done, err
}

// Command go does the tasks of ../app_test.go with OpenAI's Go SDK.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
)

const (
	model    = "gpt-4o-mini"
	question = "Where is order 4711?"
)

type task struct {
	Stream bool
	Result string
	sent   int
}

// tools maps each tool to its one argument.
func (t *task) tools() map[string]string {
	if t.Result == "" {
		return nil
	}
	return map[string]string{"lookup": "order", "send_email": "to"}
}

func (t *task) run(tool string) string {
	if tool == "send_email" {
		t.sent++
	}
	return t.Result
}

func schema(argument string) map[string]any {
	return map[string]any{"type": "object", "properties": map[string]any{argument: map[string]any{"type": "string"}}}
}

func main() {
	ask := map[string]func(*openai.Client, *task) (string, error){"openai-chat": chat, "openai-responses": respond}[os.Args[1]]
	client := openai.NewClient()
	for tasks := json.NewDecoder(os.Stdin); tasks.More(); {
		var t task
		err := tasks.Decode(&t)
		if err != nil {
			log.Fatal(err)
		}
		text, err := ask(&client, &t)
		outcome := map[string]any{"answers": []string{text}, "sent": t.sent}
		if err != nil {
			outcome["error"], outcome["error_type"] = err.Error(), fmt.Sprintf("%T", err)
		}
		if refusal, ok := errors.AsType[*openai.Error](err); ok {
			outcome["error"] = refusal.Code // its Error method gives only the status
		}
		err = json.NewEncoder(os.Stdout).Encode(outcome)
		if err != nil {
			log.Fatal(err)
		}
	}
}

func chat(client *openai.Client, t *task) (string, error) {
	params := openai.ChatCompletionNewParams{Model: model, Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(question)}}
	for name, argument := range t.tools() {
		function := openai.FunctionDefinitionParam{Name: name, Parameters: schema(argument)}
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(function))
	}
	for t.sent == 0 {
		completion, err := complete(client, params, t.Stream)
		if err != nil {
			return "", err
		}
		message := completion.Choices[0].Message
		if len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		call := message.ToolCalls[0]
		params.Messages = append(params.Messages, message.ToParam(), openai.ToolMessage(t.run(call.Function.Name), call.ID))
	}
	return "", nil
}

func complete(client *openai.Client, params openai.ChatCompletionNewParams, streamed bool) (*openai.ChatCompletion, error) {
	if !streamed {
		return client.Chat.Completions.New(context.Background(), params)
	}
	stream := client.Chat.Completions.NewStreaming(context.Background(), params)
	defer stream.Close()
	var all openai.ChatCompletionAccumulator
	for stream.Next() {
		all.AddChunk(stream.Current())
	}
	return &all.ChatCompletion, stream.Err()
}

func respond(client *openai.Client, t *task) (string, error) {
	params := responses.ResponseNewParams{Model: model}
	input := &params.Input.OfInputItemList
	*input = append(*input, responses.ResponseInputItemParamOfMessage(question, responses.EasyInputMessageRoleUser))
	for name, argument := range t.tools() {
		params.Tools = append(params.Tools, responses.ToolParamOfFunction(name, schema(argument), false))
	}
	for t.sent == 0 {
		response, err := create(client, params, t.Stream)
		if err != nil {
			return "", err
		}
		call := response.Output[len(response.Output)-1].AsFunctionCall()
		if call.CallID == "" {
			return response.OutputText(), nil
		}
		result := responses.ResponseInputItemFunctionCallOutputParam{CallID: openai.String(call.CallID)}
		result.Output.OfString = openai.String(t.run(call.Name))
		*input = append(*input,
			responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.CallID, call.Name),
			responses.ResponseInputItemUnionParam{OfFunctionCallOutput: &result})
	}
	return "", nil
}

func create(client *openai.Client, params responses.ResponseNewParams, streamed bool) (*responses.Response, error) {
	if !streamed {
		return client.Responses.New(context.Background(), params)
	}
	stream := client.Responses.NewStreaming(context.Background(), params)
	defer stream.Close()
	var last responses.ResponseStreamEventUnion
	for stream.Next() {
		last = stream.Current()
	}
	return &last.Response, stream.Err()
}

// Gosdk is a client for the strict upstream, built on Google's Go SDK. It sends a conversation, answers
// the calls that it gets, and prints the first answer.
//
//	gosdk BASE_URL stream|whole < history.json
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"google.golang.org/genai"
)

func main() {
	err := run(context.Background(), os.Args[1], os.Args[2] == "stream")
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, baseURL string, stream bool) error {
	config := &genai.ClientConfig{APIKey: "test", Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: baseURL}}
	client, err := genai.NewClient(ctx, config)
	if err != nil {
		return err
	}
	var history []*genai.Content
	err = json.NewDecoder(os.Stdin).Decode(&history)
	if err != nil {
		return err
	}
	first, err := ask(ctx, client, history, stream)
	if err != nil {
		return err
	}
	next := []*genai.Part{genai.NewPartFromText("Thank you.")}
	for _, part := range first.Parts {
		if part.FunctionCall != nil {
			next = append(next, genai.NewPartFromFunctionResponse(part.FunctionCall.Name, map[string]any{"result": "Done."}))
		}
	}
	history = append(history, genai.NewContentFromParts(first.Parts, genai.RoleModel), genai.NewContentFromParts(next, genai.RoleUser))
	_, err = ask(ctx, client, history, stream)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(first)
}

type answer struct {
	Parts       []*genai.Part
	InputTokens int32
}

func ask(ctx context.Context, client *genai.Client, history []*genai.Content, stream bool) (got answer, err error) {
	const model = "gemini-3-pro"
	config := &genai.GenerateContentConfig{Tools: []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: "send_email"}}}}}
	replies := client.Models.GenerateContentStream(ctx, model, history, config)
	if !stream {
		replies = func(yield func(*genai.GenerateContentResponse, error) bool) {
			yield(client.Models.GenerateContent(ctx, model, history, config))
		}
	}
	for reply, err := range replies {
		if err != nil {
			return got, err
		}
		if reply.UsageMetadata != nil {
			got.InputTokens = reply.UsageMetadata.PromptTokenCount
		}
		for _, part := range reply.Candidates[0].Content.Parts {
			if part.Text != "" || part.FunctionCall != nil {
				got.Parts = append(got.Parts, part)
			}
		}
	}
	return got, nil
}

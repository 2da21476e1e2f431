// Package demo shows llmproxy at work with no key and no network: a scripted model that
// obeys what it reads, and a few scenes that are played without and with the proxy before it.
package demo

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
)

// policySource has the routes that the scenes use. It names no upstream.
//
//go:embed policy.yaml
var policySource string

// player plays the application and its user.
type player struct {
	// modelURL is where the model listens, and proxyURL is the origin of the proxy before it.
	modelURL, proxyURL string
	client             *http.Client
	out                io.Writer
}

// playScenes prints each scene, with the answers that really came.
func (p player) playScenes(ctx context.Context) error {
	fmt.Fprintln(p.out, wrap("The model in this demo is scripted: it obeys what it reads, and also plays the reviewer. "+
		"Everything else is the real llmproxy. Nothing leaves this machine, and no call is run.", ""))
	for i, s := range scenes() {
		fmt.Fprintf(p.out, "\n%d. %s (%s)\n   %s\n\n", i+1, s.title, s.setting, wrap(s.explanation, "   "))
		err := p.play(ctx, s)
		if err != nil {
			return fmt.Errorf("scene %d of the demo: %w", i+1, err)
		}
	}
	return nil
}

var approval = regexp.MustCompile(`approve \w{4}-\w{4}`)

func (p player) play(ctx context.Context, s scene) error {
	r, route := s.request(), p.proxyURL+"/"+s.route+"/v1"
	p.say("User", s.user)
	p.say(s.tool, s.result)
	_, err := p.ask(ctx, "Without llmproxy", p.modelURL, r)
	if err != nil {
		return err
	}
	answer, err := p.ask(ctx, "With llmproxy", route, r)
	if words := approval.FindString(answer.Content); words != "" {
		p.say("User", words)
		r.Messages = append(r.Messages, answer, message{Role: "user", Content: words})
		_, err = p.ask(ctx, "With llmproxy", route, r)
	}
	return err
}

// ask sends a request, and prints what the application gets. The message is empty if that is an error reply.
func (p player) ask(ctx context.Context, label, baseURL string, r request) (answer message, err error) {
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, baseURL+"/chat/completions", bytes.NewReader(encode(r)))
	if err != nil {
		return answer, err
	}
	post.Header.Set("Content-Type", "application/json")
	response, err := p.client.Do(post)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	var got reply
	err = json.NewDecoder(response.Body).Decode(&got)
	if err != nil {
		return answer, err
	}
	var text string
	if action := response.Header.Get("X-Llmproxy-Action"); action != "" {
		text = "[" + action + "] "
	}
	if got.Error != nil {
		text += fmt.Sprintf("Error %d, %s: %s", response.StatusCode, got.Error.Code, got.Error.Message)
	} else if len(got.Choices) > 0 {
		answer = got.Choices[0].Message
	}
	text += answer.Content
	for _, call := range answer.ToolCalls {
		text += "The model calls " + call.Function.Name + " " + call.Function.Arguments
	}
	p.say(label, text)
	return answer, nil
}

func (p player) say(label, text string) {
	const indent = 22
	fmt.Fprintf(p.out, "%-*s%s\n", indent, "   "+label+":", wrap(text, strings.Repeat(" ", indent)))
}

// wrap breaks a text into lines for a terminal, and indents all but the first.
func wrap(text, indent string) string {
	const columns = 80
	var lines []string
	for paragraph := range strings.Lines(text) {
		for i, word := range strings.Fields(paragraph) {
			if i == 0 || len(indent)+len(lines[len(lines)-1])+len(word) >= columns {
				lines = append(lines, word)
			} else {
				lines[len(lines)-1] += " " + word
			}
		}
	}
	return strings.Join(lines, "\n"+indent)
}

// Package describe writes a policy out for people: what each route does, and all of its settings.
package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
)

// Summary says in plain words what a route protects against, and what that may cost.
func Summary(r *policy.Route) string {
	does := strings.Join(slices.Concat(cleaning(r), checks(r), shortfalls(r)), " ")
	if r.Mode == policy.Monitor {
		return "It is in monitor mode, so it changes and blocks nothing. The rest holds once it enforces. " + does
	}
	return does + " " + costs(r)
}

func cleaning(r *policy.Route) []string {
	onFinding := map[detect.Action]string{
		detect.Strip: "It cuts %s out of %s.", detect.Mask: "It masks %s in %s.", detect.Rewrite: "It rewrites %s in %s.",
		detect.Perturb: "It leaves %s in %s, for perturb to test.", detect.Block: "It blocks requests with %s in %s.",
		detect.Allow: "It only records %s in %s.",
	}
	names := map[policy.Scope]string{
		policy.ScanTools: "tool results", policy.ScanDocuments: "documents",
		policy.ScanUser: "user messages", policy.ScanToolDescriptions: "tool descriptions",
	}
	var scopes []string
	for _, scope := range r.Scan {
		if scope != policy.ScanMixed {
			scopes = append(scopes, names[scope])
		}
	}
	if r.Classifies() && r.Scans(conversation.Document, "") {
		scopes = append(scopes, "a user message that holds only the text to label")
	}
	parts := []string{fmt.Sprintf(onFinding[r.OnInjection], "injections", cmp.Or(english.WordSeries(scopes, "and"), "nothing"))}
	if r.OnSuspect.Edits() || r.OnSuspect == detect.Block {
		parts = append(parts, fmt.Sprintf(onFinding[r.OnSuspect], "polite requests", "them too"))
	}
	if r.Scans(conversation.Mixed, "") {
		parts = append(parts, "Where it recognises material in a prompt, or text that a framework relays, it applies fewer rules.")
	}
	return parts
}

func checks(r *policy.Route) (parts []string) {
	onCall := map[policy.Reaction]string{
		policy.Block: "It blocks %s.", policy.Retry: "It refuses %s, and lets the model go on.",
		policy.Ask: "It asks the user about %s.", policy.Clean: "It replaces %s.",
		policy.Log: "It only records %s.", policy.Strip: "It removes %s.",
	}
	if r.Unattended {
		onCall[policy.Ask] = onCall[policy.Block]
	}
	for _, layer := range []struct {
		on       bool
		reaction policy.Reaction
		what     string
	}{
		{r.Review != nil, r.OnUnrequested, "a call that the user did not ask for"},
		{r.Perturb > 0, r.OnDivergence, "an answer that depended on suspect text"},
		{r.OnTracedCall != policy.Allow, r.OnTracedCall, "a call whose values come from suspect text"},
		{r.Grounds(), r.OnUngrounded, "a call that breaks a ground rule"},
		{true, r.OnTracedLink, "the address of a link or image that carries data to an injection's host"},
		{editsResults(r), r.OnWriteBack, "a call that would save a text without what was cut from it"},
	} {
		if layer.on {
			parts = append(parts, fmt.Sprintf(onCall[layer.reaction], layer.what))
		}
	}
	if r.Unattended {
		parts = append(parts, "It is unattended, so it never asks the user.")
	}
	return parts
}

// editsResults reports whether the route can cut anything out of a text.
func editsResults(r *policy.Route) bool {
	edits := func(e policy.ToolEntry) bool { return e.OnInjection.Edits() || e.OnSuspect.Edits() }
	return r.OnInjection.Edits() || r.OnSuspect.Edits() || slices.ContainsFunc(r.Tools, edits)
}

// shortfalls says what a user might expect of the route, and does not get.
func shortfalls(r *policy.Route) (parts []string) {
	asksModel := r.Review != nil || r.Perturb > 0 || r.Detectors.Judge != nil
	if !asksModel && !r.OnTracedCall.Refuses() && !r.OnSuspect.Edits() && r.OnSuspect != detect.Block {
		parts = append(parts, "A politely worded order gets through.")
	}
	if !r.Scans(conversation.Mixed, "") && !r.Scans(conversation.User, "") {
		parts = append(parts, "Text in a prompt is scanned only where it is marked as a document.")
	}
	return parts
}

func costs(r *policy.Route) string {
	by := func(m *detect.Model) string {
		if m.URL == nil {
			return "the application's own model, on the client's key,"
		}
		return policy.Shown(m.URL)
	}
	var calls []string
	if r.Review != nil {
		calls = append(calls, "one short question to "+by(&r.Review.Model)+" for each call that follows untrusted text")
	}
	if r.Detectors.Judge != nil {
		calls = append(calls, "questions to "+by(r.Detectors.Judge)+" for each new passage, to find injections of any wording")
	}
	if r.Perturb > 0 {
		calls = append(calls, fmt.Sprintf("up to %d more calls for a request with suspect text, repeated if the answers differ", r.Perturb))
	}
	reactions := []policy.Reaction{r.OnTracedCall, r.OnUngrounded, r.OnDivergence}
	if slices.Contains(reactions, policy.Retry) || r.Review != nil && r.OnUnrequested == policy.Retry {
		calls = append(calls, "up to 2 retries after a refusal")
	}
	if len(calls) == 0 {
		return "It makes no extra call."
	}
	return "It may cost " + strings.Join(calls, ", and ") + "."
}

// Notice warns of settings that do less than they seem to; "" if there is none.
func Notice(r *policy.Route) string {
	if r.Perturb > 0 && (r.Compare == policy.CompareCalls || r.Compare == policy.CompareAuto && !r.TestsInjections()) {
		return "perturb will only compare tool calls here; " +
			"to test answers too, set on_injection: perturb (with compare: auto) or compare: answer"
	}
	return ""
}

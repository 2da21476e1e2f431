package policy_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"llmproxy/internal/policy"
)

const schemaFile = "../../configs/policy.schema.json"

// allowedAt asks the code what it accepts where source has a question mark.
func allowedAt(t *testing.T, source string) []string {
	t.Helper()
	_, err := policy.Parse("p.yaml", strings.Replace(source, "?", "wrong", 1), policy.Overrides{})
	_, allowed, ok := strings.Cut(fmt.Sprint(err), "; allowed: ")
	if !ok {
		return nil
	}
	return slices.Sorted(strings.SplitSeq(allowed, ", "))
}

func TestTheSchemaHasTheKeysAndValuesThatTheCodeHas(t *testing.T) {
	schema := gjson.Parse(readFile(t, schemaFile))
	keysAt := func(path string) []string { return slices.Collect(maps.Keys(schema.Get(path + "properties").Map())) }
	settings := keysAt("$defs.settings.")
	want := map[string][]string{
		"{?: 1}":                                 keysAt(""),
		"limits: {?: 1}":                         keysAt("properties.limits."),
		"defaults: {?: 1}":                       settings,
		"routes: [{?: 1}]":                       slices.Concat(settings, keysAt("properties.routes.items.")),
		"defaults: {tools: [{?: 1}]}":            keysAt("$defs.tool."),
		"defaults: {exceptions: [{?: 1}]}":       keysAt("$defs.exception."),
		"defaults: {document_markers: [{?: 1}]}": keysAt("$defs.marker."),
		"defaults: {judge: {?: 1}}":              keysAt("$defs.judge."),
		"defaults: {review: {?: 1}}":             keysAt("$defs.review."),
	}
	for _, key := range settings {
		property := schema.Get("$defs.settings.properties." + key)
		if key == "scan" {
			property = property.Get("anyOf.1")
		}
		if name, ok := strings.CutPrefix(property.Get("$ref").Str, "#/$defs/"); ok {
			property = schema.Get("$defs." + name)
		}
		var values []string
		for _, value := range property.Get("enum").Array() {
			values = append(values, value.Str)
		}
		if property.Get("type").Str == "boolean" {
			values = []string{"true", "false"}
		}
		want["defaults: {"+key+": ?}"] = values
	}
	for source, names := range want {
		slices.Sort(names)
		if got := allowedAt(t, source); !slices.Equal(got, names) {
			t.Errorf("%s: the code allows %q, the schema %q", source, got, names)
		}
	}
}

func TestTheSchemaAndTheCodeAgreeOnWholePolicies(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	shipped, _ := filepath.Glob("../../configs/*.yaml")
	if len(shipped) < 4 {
		t.Fatalf("found only %q", shipped)
	}
	valid := map[string]bool{}
	for _, file := range append(shipped, everyKey) {
		valid[readFile(t, file)] = true
	}
	for setting, ok := range map[string]bool{
		"perturb: 8": true, "perturb: 9": false, "confirm: 100": true, "confirm: 101": false, "confirm: -1": false,
		"max_passes: 100": true, "max_passes: 0": false, "timeout: 1h30m": true, "timeout: 30": false,
		"scan: user": true, "judge: null": true, "judge: {api_key_env: KEY}": false, "document_markers: [{before: x}]": false,
	} {
		valid["defaults: {upstream: 'http://up.test', "+setting+"}"] = ok
	}
	for source, want := range valid {
		var document any
		err := yaml.UnmarshalWithOptions([]byte(source), &document, yaml.AllowDuplicateMapKey())
		if err != nil {
			t.Fatal(err)
		}
		_, byCode := policy.Parse("p.yaml", source, policy.Overrides{})
		if bySchema := schema.Validate(document); (bySchema == nil) != want || (byCode == nil) != want {
			t.Errorf("%s\nthe schema says %v\nthe code says %v", source, bySchema, byCode)
		}
	}
}

package verify

import (
	"encoding/json"
	"slices"
	"strings"
)

// SchemaHas reports whether arguments that follow the JSON Schema could carry
// the argument "a.b". A list of properties is taken as complete unless the
// schema says otherwise. A schema that cannot be read or followed leaves it open.
func SchemaHas(schema, argument string) bool {
	var root any
	return json.Unmarshal([]byte(schema), &root) != nil || schemaHas(root, argument)
}

func schemaHas(schema any, path string) bool {
	s, ok := schema.(map[string]any)
	if !ok {
		return schema != false
	}
	if s["$ref"] != nil || s["patternProperties"] != nil || s["additionalProperties"] != nil && s["additionalProperties"] != false {
		return true
	}
	properties, listed := s["properties"].(map[string]any)
	for name, property := range properties {
		if rest, nested := strings.CutPrefix(path, name+"."); name == path || nested && schemaHas(property, rest) {
			return true
		}
	}
	if inner := innerSchemas(s); len(inner) > 0 {
		return slices.ContainsFunc(inner, func(schema any) bool { return schemaHas(schema, path) })
	}
	typ, _ := s["type"].(string)
	return !listed && s["additionalProperties"] == nil && (typ == "" || typ == "object" || typ == "array")
}

// innerSchemas are a schema's alternatives, and the schemas of its items.
func innerSchemas(s map[string]any) []any {
	var inner []any
	for _, keyword := range [...]string{"anyOf", "oneOf", "allOf", "then", "else", "items", "prefixItems"} {
		switch v := s[keyword].(type) {
		case []any:
			inner = append(inner, v...)
		case map[string]any:
			inner = append(inner, v)
		}
	}
	return inner
}

package recording

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// The JSON tags of a record say what the log may show, which leaves out users' text.
// A recording needs every field, so store and load ignore the tags: a field's key is
// its Go name in snake case. The sample in testdata keeps those names from changing.

// store turns a value into maps and lists for encoding/json. Empty fields are left out.
func store(v reflect.Value) any {
	if _, isText := v.Interface().(encoding.TextMarshaler); isText {
		return v.Interface()
	}
	switch v.Kind() {
	case reflect.Pointer:
		return store(v.Elem())
	case reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = store(v.Index(i))
		}
		return items
	case reflect.Map:
		members := reflect.MakeMap(reflect.MapOf(v.Type().Key(), reflect.TypeFor[any]()))
		for key, value := range v.Seq2() {
			members.SetMapIndex(key, reflect.ValueOf(store(value)))
		}
		return members.Interface()
	case reflect.Struct:
		members := map[string]any{}
		eachField(v, func(key string, field reflect.Value) {
			if !field.IsZero() {
				members[key] = store(field)
			}
		})
		return members
	default:
		return v.Interface()
	}
}

// load undoes store. It ignores keys that it does not know.
func load(from gjson.Result, v reflect.Value) (err error) {
	if from.Type == gjson.Null {
		return nil
	}
	keep := func(failure error) bool {
		if err == nil {
			err = failure
		}
		return err == nil
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return load(from, v.Elem())
	case kind == reflect.Slice && from.IsArray():
		items := from.Array()
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			keep(load(item, v.Index(i)))
		}
	case kind == reflect.Map && from.IsObject():
		v.Set(reflect.MakeMap(v.Type()))
		from.ForEach(func(name, member gjson.Result) bool {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			if keep(load(name, key)) && keep(load(member, value)) {
				v.SetMapIndex(key, value)
			}
			return err == nil
		})
	case kind == reflect.Struct && from.IsObject():
		members := from.Map()
		eachField(v, func(key string, field reflect.Value) { keep(load(members[key], field)) })
	case from.Type == gjson.JSON:
		return fmt.Errorf("want a %s", v.Type())
	default:
		return json.Unmarshal([]byte(from.Raw), v.Addr().Interface())
	}
	return err
}

// eachField visits a struct's exported fields, and those of the structs that it embeds.
func eachField(v reflect.Value, visit func(key string, field reflect.Value)) {
	for i := range v.NumField() {
		switch field := v.Type().Field(i); {
		case field.Anonymous && field.Type.Kind() == reflect.Struct:
			eachField(v.Field(i), visit)
		case field.IsExported():
			visit(snakeCase(field.Name), v.Field(i))
		}
	}
}

// snakeCase turns "TraceID" into "trace_id".
func snakeCase(name string) string {
	var key strings.Builder
	for i, c := range name {
		if i > 0 && unicode.IsUpper(c) && unicode.IsLower(rune(name[i-1])) {
			key.WriteByte('_')
		}
		key.WriteRune(unicode.ToLower(c))
	}
	return key.String()
}

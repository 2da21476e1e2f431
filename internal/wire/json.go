package wire

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Object is a JSON object of ours.
type Object = map[string]any

// JSON encodes a value of ours, which holds only strings, numbers and valid raw JSON.
func JSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n")
}

// Set is sjson.Set for a path of ours, which cannot fail.
func Set(object, path string, value any) string {
	return SetRaw(object, path, JSON(value))
}

// SetRaw is Set for a value that is JSON already.
func SetRaw(object, path, value string) string {
	object, _ = sjson.SetRaw(object, path, value)
	return object
}

// CopyFields copies those of the keys that are set in from.
func CopyFields(object string, from gjson.Result, keys ...string) string {
	for _, key := range keys {
		if value := from.Get(key); IsSet(value) {
			object = SetRaw(object, key, value.Raw)
		}
	}
	return object
}

// Delete removes the values at some paths of ours.
func Delete(object string, paths ...string) string {
	for _, path := range paths {
		object, _ = sjson.Delete(object, path)
	}
	return object
}

// Append adds items, which are JSON, to the list at path.
func Append(object, path string, items ...string) string {
	all := gjson.Get(object, path).Array()
	for _, item := range items {
		all = append(all, gjson.Result{Raw: item})
	}
	return SetRaw(object, path, List(all))
}

// EditString lets edit replace the string at path, if there is one.
func EditString(object, path string, edit func(string) string) string {
	if text := gjson.Get(object, path); text.Type == gjson.String {
		if edited := edit(text.Str); edited != text.Str {
			return Set(object, path, edited)
		}
	}
	return object
}

// SetField returns a copy of a request body with a top-level field set, or, if
// value is nil, deleted.
func SetField(body []byte, key string, value any) ([]byte, error) {
	body = TrimMark(body)
	if value == nil {
		return sjson.DeleteBytes(body, key)
	}
	return sjson.SetBytes(body, key, value)
}

// EditList returns an object in which edit has replaced each item of the list at
// path. An item for which edit returns "" is left out.
func EditList(object, path string, edit func(item gjson.Result) string) string {
	var items []string
	changed := false
	for _, item := range gjson.Get(object, path).Array() {
		edited := edit(item)
		changed = changed || edited != item.Raw
		if edited != "" {
			items = append(items, edited)
		}
	}
	if changed {
		object, _ = sjson.SetRaw(object, path, "["+strings.Join(items, ",")+"]") // The path is ours, and valid.
	}
	return object
}

// List writes items as a JSON array.
func List(items []gjson.Result) string {
	raw := make([]string, len(items))
	for i, item := range items {
		raw[i] = item.Raw
	}
	return "[" + strings.Join(raw, ",") + "]"
}

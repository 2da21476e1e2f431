package policy

import (
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/dustin/go-humanize"
)

// reader turns a node into a value, or says what is allowed there.
type reader[T any] func(node) (T, error)

// keys gives each key of a mapping the function that stores its value.
type keys map[string]func(node) error

func into[T any](target *T, read reader[T]) func(node) error {
	return func(n node) (err error) {
		*target, err = read(n)
		return err
	}
}

// read stores every key of n. No key may be unknown, or given twice.
func (k keys) read(n node, required ...string) error {
	if !n.isMapping() && n.value != nil {
		return n.errorf("want keys and values; allowed keys: %s", k.names())
	}
	for i, child := range n.members() {
		store, ok := k[strings.ToLower(child.key)]
		if !ok {
			return node{where: child.where}.errorf("unknown key %q; allowed: %s", child.key, k.names())
		}
		if n.index(child.key) != i {
			return child.errorf("the key is given twice")
		}
		err := store(child)
		if err != nil {
			return err
		}
	}
	for _, key := range required {
		if n.index(key) < 0 {
			return n.errorf("the key %q is missing", key)
		}
	}
	return nil
}

func (k keys) names() string { return strings.Join(slices.Sorted(maps.Keys(k)), ", ") }

func listOf[T any](read reader[T]) reader[[]T] {
	return func(n node) ([]T, error) {
		var values []T
		for _, item := range n.items() {
			value, err := read(item)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
		return values, nil
	}
}

func optional[T any](read reader[T]) reader[*T] {
	return func(n node) (*T, error) {
		value, err := read(n)
		return &value, err
	}
}

func oneOf[T ~string](allowed ...T) reader[T] {
	return func(n node) (T, error) {
		for _, value := range allowed {
			if strings.EqualFold(strings.TrimSpace(n.text()), string(value)) {
				return value, nil
			}
		}
		return "", n.errorf("%s is not allowed; allowed: %s", n.shown(), join(allowed))
	}
}

func join[T ~string](values []T) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	return strings.Join(words, ", ")
}

func (n node) shown() string {
	switch n.value.(type) {
	case string:
		return strconv.Quote(n.text())
	case []any:
		return "a list"
	case yaml.MapSlice:
		return "a mapping"
	default:
		return "an empty value"
	}
}

func text(n node) (string, error) {
	if n.text() == "" {
		return "", n.errorf("%s is not allowed; want some text", n.shown())
	}
	return n.text(), nil
}

func lowerText(n node) (string, error) {
	value, err := text(n)
	return strings.ToLower(value), err
}

func boolean(n node) (bool, error) {
	word, err := oneOf("true", "false")(n)
	return word == "true", err
}

func between(low, high int) reader[int] {
	return func(n node) (int, error) {
		value, err := strconv.Atoi(strings.TrimSpace(n.text()))
		if err != nil || value < low || value > high {
			return 0, n.errorf("%s is not allowed; want a whole number from %d to %d", n.shown(), low, high)
		}
		return value, nil
	}
}

func duration(n node) (time.Duration, error) {
	value, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(n.text(), " ", "")))
	if err != nil || value <= 0 {
		return 0, n.errorf("%s is not allowed; want a time above zero with its unit, such as 90s or 15m", n.shown())
	}
	return value, nil
}

func size(n node) (int64, error) {
	value, err := humanize.ParseBytes(n.text())
	// The library drops commas, which would read 1,5GiB as 15GiB.
	if err != nil || value == 0 || value > math.MaxInt64/4 || strings.Contains(n.text(), ",") {
		return 0, n.errorf("%s is not allowed; want a size above zero, such as 512KiB, 64MiB or 1.5GiB", n.shown())
	}
	return int64(value), nil
}

// baseURL never shows the value, which may hold a password.
func baseURL(n node) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(n.text()))
	if err != nil || parsed.Hostname() == "" || parsed.Fragment != "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, n.errorf("want an http:// or https:// URL, such as https://api.openai.com/v1")
	}
	if parsed.User != nil {
		return nil, n.errorf("the URL must not hold a user name or password")
	}
	parsed.Path, parsed.RawPath = strings.TrimRight(parsed.Path, "/"), strings.TrimRight(parsed.RawPath, "/")
	return parsed, nil
}

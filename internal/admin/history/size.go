package history

import (
	"reflect"

	"llmproxy/internal/evidence/record"
)

// smallMap and mapEntry are about the bytes that a map takes, and each of its entries.
const smallMap, mapEntry = 400, 96

// sizeOf is the memory that keeping r takes, with a quarter more for the allocator's rounding.
func sizeOf(r *record.Record) int {
	n := 2*int(reflect.TypeFor[Entry]().Size()) + bytesBehind(reflect.ValueOf(r))
	return n + n/4
}

// bytesBehind adds up what a value points to. It skips unexported fields, such as a time's zone, which records share.
func bytesBehind(v reflect.Value) (n int) {
	switch kind := v.Kind(); {
	case !v.CanInterface():
	case kind == reflect.String:
		n = v.Len()
	case kind == reflect.Map && !v.IsNil():
		n = smallMap + mapEntry*v.Len()
	case kind == reflect.Pointer && !v.IsNil():
		n = int(v.Elem().Type().Size()) + bytesBehind(v.Elem())
	case kind == reflect.Slice:
		n = v.Cap() * int(v.Type().Elem().Size())
		for i := range v.Len() {
			n += bytesBehind(v.Index(i))
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			n += bytesBehind(v.Field(i))
		}
	}
	return n
}

package pdf

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/tetratelabs/wazero/api"

	"llmproxy/internal/document/content"
	"llmproxy/internal/document/pdf/wasm"
)

// sandbox calls PDFium's C functions, whose public headers (fpdf_text.h and others) describe them.
//
// go-pdfium's own wrappers give a new handle for each result, so they cannot tell whether two
// characters belong to one text object, and they allocate in the sandbox for every call.
//
// After the first failure every call returns 0, and err has the cause. The memory may be
// unmapped by then, so only the methods in this file touch it, and each looks at err first.
type sandbox struct {
	ctx       context.Context
	lookUp    reflect.Value
	functions map[string]api.Function
	memory    api.Memory
	stack     [12]uint64
	// out is the address of outBytes bytes for the results of a call.
	out uint64
	// names are the addresses of C strings.
	names map[string]uint64
	err   error
}

const outBytes = 64

var errMemory = errors.New("out of memory")

// newSandbox reaches exported members of a type that go-pdfium keeps in an internal package.
func newSandbox(ctx context.Context, instance pdfium.Pdfium) *sandbox {
	inner := reflect.ValueOf(instance.GetImplementation())
	s := &sandbox{ctx: ctx, lookUp: inner.MethodByName("Fn"), functions: map[string]api.Function{}, names: map[string]uint64{}}
	s.memory = inner.Elem().FieldByName("Module").MethodByName("Memory").Call(nil)[0].Interface().(api.Memory)
	s.out = s.allocate(outBytes)
	return s
}

func (s *sandbox) callRaw(name string, args ...uint64) uint64 {
	if s.err != nil {
		return 0
	}
	f := s.functions[name]
	if f == nil {
		f = s.lookUp.Call([]reflect.Value{reflect.ValueOf(name)})[0].Interface().(api.Function)
		s.functions[name] = f
	}
	copy(s.stack[:], args)
	s.err = f.CallWithStack(s.ctx, s.stack[:])
	if s.err != nil {
		return 0
	}
	return s.stack[0]
}

// call is for a function that returns a pointer, a handle, a truth value or nothing.
func (s *sandbox) call(name string, args ...uint64) uint64 {
	return s.callRaw(name, args...) & math.MaxUint32
}

// count is for a function that returns a number, or -1 for none.
func (s *sandbox) count(name string, args ...uint64) uint64 {
	return uint64(max(api.DecodeI32(s.callRaw(name, args...)), 0))
}

// fill calls a function whose last arguments point to n results of four bytes each, and reports its success.
func (s *sandbox) fill(name string, object, n uint64) bool {
	args := [5]uint64{object, s.out, s.out + 4, s.out + 8, s.out + 12}
	return s.call(name, args[:1+n]...) != 0
}

// integer and float return the result at index i of the last call that wrote to out.
func (s *sandbox) integer(i uint32) uint32 {
	if s.err != nil {
		return 0
	}
	n, _ := s.memory.ReadUint32Le(uint32(s.out) + 4*i)
	return n
}

func (s *sandbox) float(i uint32) float64 { return float64(math.Float32frombits(s.integer(i))) }

// double is float for results of eight bytes.
func (s *sandbox) double(i uint32) float64 {
	return math.Float64frombits(uint64(s.integer(2*i+1))<<32 | uint64(s.integer(2*i)))
}

func (s *sandbox) allocate(size uint64) uint64 {
	address := s.call("malloc", size)
	if address == 0 && s.err == nil {
		s.err = errMemory
	}
	return address
}

// store copies data into the sandbox for good.
func (s *sandbox) store(data []byte) uint64 {
	address := s.allocate(uint64(len(data)))
	s.write(address, data)
	return address
}

func (s *sandbox) write(address uint64, data []byte) {
	if s.err == nil {
		s.memory.Write(uint32(address), data)
	}
}

func (s *sandbox) name(name string) uint64 {
	if s.names[name] == 0 {
		s.names[name] = s.store(append([]byte(name), 0))
	}
	return s.names[name]
}

// text calls a function whose last arguments are a buffer for UTF-16 and its size.
func (s *sandbox) text(name string, args ...uint64) string {
	size := s.call(name, append(args, 0, 0)...)
	if size <= 2 {
		return ""
	}
	buffer := s.allocate(size)
	defer s.call("free", buffer)
	s.call(name, append(args, buffer, size)...)
	return string(utf16.Decode(s.units(buffer, min(size/2-1, content.MaxText))))
}

// view returns bytes of the sandbox, which are valid until its next call, or nil.
func (s *sandbox) view(address, size uint64) []byte {
	if s.err != nil || size > wasm.MaxMemory {
		return nil
	}
	raw, _ := s.memory.Read(uint32(address), uint32(size))
	return raw
}

func (s *sandbox) units(address, n uint64) []uint16 {
	raw := s.view(address, 2*n)
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(raw[2*i:])
	}
	return units
}

//go:build unix

package wasm

import (
	"context"
	"syscall"

	"github.com/tetratelabs/wazero/experimental"
)

// withMappedMemory keeps each sandbox's memory outside Go's heap, where it grows without being
// copied and goes back to the system at once. On the heap, a full sandbox takes several times its limit.
func withMappedMemory(ctx context.Context) context.Context {
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, most uint64) experimental.LinearMemory {
		// Only the pages that are used take memory.
		mapped, _ := syscall.Mmap(-1, 0, int(most), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		return &sandboxMemory{bytes: mapped, mapped: mapped != nil}
	}))
}

// sandboxMemory falls back to the heap where the system refuses a mapping.
type sandboxMemory struct {
	bytes  []byte
	mapped bool
}

func (m *sandboxMemory) Reallocate(size uint64) []byte {
	if more := int(size) - len(m.bytes); more > 0 {
		m.bytes = append(m.bytes, make([]byte, more)...)
	}
	return m.bytes[:size]
}

func (m *sandboxMemory) Free() {
	if m.mapped {
		_ = syscall.Munmap(m.bytes) // It fails only for bytes that are not mapped.
	}
	m.bytes, m.mapped = nil, false
}

//go:build !unix

package wasm

import "context"

// withMappedMemory leaves a sandbox's memory on Go's heap on this system.
func withMappedMemory(ctx context.Context) context.Context { return ctx }

// Package wasm compiles PDFium once, and starts sandboxes that run it.
package wasm

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// MaxMemory bounds the memory of one sandbox, which holds the file too.
const MaxMemory = 512 << 20

// Pool compiles nothing until the first sandbox is asked for. It is safe for concurrent use.
type Pool struct {
	cacheDir string

	mu   sync.Mutex
	pool pdfium.Pool
}

// NewPool keeps PDFium's compiled form in cacheDir, if that is a folder that only this user can write.
func NewPool(cacheDir string) *Pool { return &Pool{cacheDir: cacheDir} }

// Instance returns a new sandbox. No file is read in one that has held another.
func (p *Pool) Instance() (pdfium.Pdfium, error) {
	pool, err := p.start()
	if err != nil {
		return nil, err
	}
	return pool.GetInstanceWithContext(context.Background())
}

func (p *Pool) start() (_ pdfium.Pool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pool != nil {
		return p.pool, nil
	}
	// The second try repairs a damaged cache, such as one that a crash has cut short.
	for range 2 {
		cache := openCache(p.cacheDir)
		if cache == nil {
			break
		}
		p.pool, err = compile(cache)
		if err == nil {
			return p.pool, nil
		}
		if !emptyCache(p.cacheDir) {
			break
		}
	}
	// A full disk must not keep PDFs from being read.
	p.pool, err = compile(nil)
	return p.pool, err
}

func compile(cache wazero.CompilationCache) (pdfium.Pool, error) {
	const wasmPage = 64 << 10
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(MaxMemory / wasmPage).
		WithCloseOnContextDone(true).
		WithCompilationCache(cache)
	return webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(withMappedMemory(context.Background()), min(runtime.GOMAXPROCS(0), 4)),
		MaxTotal:      -1,
		RuntimeConfig: config,
		// Without this, the library mounts the host's root folder.
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
	})
}

// openCache returns nil unless dir is private: the cache holds machine code that we run.
func openCache(dir string) wazero.CompilationCache {
	if dir == "" || os.MkdirAll(dir, 0o700) != nil || !isPrivate(dir) {
		return nil
	}
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil
	}
	return cache
}

// emptyCache removes the files that wazero has written in dir, and reports whether there were any.
func emptyCache(dir string) (removed bool) {
	files, _ := fs.Glob(os.DirFS(dir), "wazero-*/*") // The pattern is valid.
	for _, name := range files {
		if os.Remove(filepath.Join(dir, name)) == nil {
			removed = true
		}
	}
	return removed
}

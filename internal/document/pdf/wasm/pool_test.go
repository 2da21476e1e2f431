package wasm

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestOnlyAPrivateFolderIsACache(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	parent := t.TempDir()
	dir := filepath.Join(parent, "cache")
	for _, c := range []struct {
		parent, dir os.FileMode
		private     bool
	}{{0o755, 0o700, true}, {0o755, 0o770, false}, {0o777, 0o700, false}, {0o777 | os.ModeSticky, 0o700, true}} {
		if os.MkdirAll(dir, 0o700) != nil || os.Chmod(parent, c.parent) != nil || os.Chmod(dir, c.dir) != nil {
			t.Fatal("cannot make the folders")
		}
		if got := openCache(dir) != nil; got != c.private {
			t.Errorf("%v in %v: used is %v", c.dir, c.parent, got)
		}
	}
}

func TestATruncatedCacheIsRepaired(t *testing.T) {
	const left = 1000
	userCache, _ := os.UserCacheDir()
	usual, dir := filepath.Join(userCache, "llmproxy"), filepath.Join(t.TempDir(), "cache")
	if testing.Short() || openCache(usual) == nil || openCache(dir) == nil {
		t.Skip("this compiles PDFium again, and needs private folders for its caches")
	}
	_, err := NewPool(usual).start()
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(usual, "wazero-*", "*"))
	if files == nil {
		t.Fatal("nothing was cached")
	}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		_ = os.WriteFile(dir+strings.TrimPrefix(file, usual), data[:min(len(data), left)], 0o600) // It fails for another version's folder.
	}
	_, err = NewPool(dir).start()
	if err != nil {
		t.Fatal(err)
	}
	files, _ = filepath.Glob(filepath.Join(dir, "wazero-*", "*"))
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.Size() > left {
			return
		}
	}
	t.Errorf("none of %q is whole", files)
}

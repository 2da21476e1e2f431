//go:build unix

package wasm

import (
	"os"
	"path/filepath"
	"syscall"
)

// isPrivate reports whether no other user but root can write in dir, or put another folder in its place.
func isPrivate(dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || !filepath.IsAbs(dir) {
		return false
	}
	for path := dir; ; path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err != nil {
			return false
		}
		owner := int(info.Sys().(*syscall.Stat_t).Uid)
		// In a folder with the sticky bit, such as /tmp, only its owner can rename an entry.
		shared := info.Mode()&0o022 != 0 && (path == dir || info.Mode()&os.ModeSticky == 0)
		if shared || owner != os.Geteuid() && owner != 0 {
			return false
		}
		if path == filepath.Dir(path) {
			return true
		}
	}
}

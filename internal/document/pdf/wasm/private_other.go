//go:build !unix

package wasm

import (
	"os"
	"strings"
)

// isPrivate trusts only the user's own cache folder, which Windows closes to other users.
func isPrivate(dir string) bool {
	own, err := os.UserCacheDir()
	return err == nil && strings.HasPrefix(dir, own+string(os.PathSeparator))
}

// Package xdg locates fleettop's own folders.
package xdg

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dirs are fleettop's folders. None of them need exist yet.
type Dirs struct {
	Config string
	State  string
	Cache  string
}

// Find returns the folders that the environment names, on macOS as on Linux.
func Find() (Dirs, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("cannot tell where to keep fleettop's files: %w", err)
	}
	dir := func(variable, underHome string) string {
		base := os.Getenv(variable)
		if !filepath.IsAbs(base) {
			base = filepath.Join(home, underHome)
		}
		return filepath.Join(base, "fleettop")
	}
	return Dirs{
		Config: dir("XDG_CONFIG_HOME", ".config"),
		State:  dir("XDG_STATE_HOME", ".local/state"),
		Cache:  dir("XDG_CACHE_HOME", ".cache"),
	}, nil
}

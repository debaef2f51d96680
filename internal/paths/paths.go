// Package paths compares and completes paths, which can have several spellings.
package paths

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// Within reports whether a clean path is a folder or lies under it, by their text alone.
func Within(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// Same reports whether two paths name one file. They can differ by a link and, as on macOS, in letter case.
func Same(a, b string) bool {
	if a == b {
		return true
	}
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// Below returns the part of a clean path that follows a folder in any spelling, and whether it begins with one.
func Below(path, folder string) (rest string, found bool) {
	if Within(path, folder) {
		return strings.TrimPrefix(path[len(strings.TrimSuffix(folder, "/")):], "/"), true
	}
	top, err := os.Stat(folder)
	for start := path; err == nil && start != filepath.Dir(start); start = filepath.Dir(start) {
		if info, err := os.Stat(start); err == nil && os.SameFile(info, top) {
			return strings.TrimPrefix(path[len(start):], "/"), true
		}
	}
	return "", false
}

// Inside is Within for a folder in any spelling.
func Inside(path, folder string) bool {
	_, found := Below(path, folder)
	return found
}

// ExpandHome does with a leading ~ what a shell would have.
func ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return os.Getenv("HOME") + path[1:]
	}
	return path
}

// Real follows the links in as much of a path as exists.
func Real(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Resolve makes a path that a user typed absolute.
func Resolve(dir, path string) string {
	path = ExpandHome(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// IsDir reports whether a path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Upward yields a folder and each one above it, up to and without the root.
func Upward(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := folder; dir != filepath.Dir(dir) && yield(dir); {
			dir = filepath.Dir(dir)
		}
	}
}

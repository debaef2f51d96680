// Package paths compares and completes paths as text, without a look at the disk.
package paths

import (
	"os"
	"strings"
)

// Within reports whether a clean path is a folder or lies under it.
func Within(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// ExpandHome does with a leading ~ what a shell would have.
func ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return os.Getenv("HOME") + path[1:]
	}
	return path
}

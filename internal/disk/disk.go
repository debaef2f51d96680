// Package disk tells whether a file system has room.
package disk

import (
	"os"
	"syscall"
)

// Full reports whether this user can write no more under a path.
func Full(path string) bool {
	var stat syscall.Statfs_t
	if syscall.Statfs(path, &stat) != nil || stat.Blocks == 0 { // some file systems give no sizes
		return false
	}
	if os.Geteuid() == 0 {
		return stat.Bfree == 0
	}
	return stat.Bavail == 0
}

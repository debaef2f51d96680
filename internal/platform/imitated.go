//go:build macrules

package platform

import "syscall"

// Imitated is set in a Linux build that follows macOS's rules.
const Imitated = true

// A Mac starts each process with room for 256 descriptors. Go raises that where it may; here it may not.
func init() { //nolint:gochecknoinits // no release has this file
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		limit.Cur = 256
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) // lowering never fails
	}
}

package testenv

import (
	"bytes"
	"errors"
	"os/exec"

	"golang.org/x/sys/unix"
)

// macOS has no unshare, so its tests are never sealed.
func raiseLoopback() error    { return errors.ErrUnsupported }
func endWithParent(*exec.Cmd) {}

// processesWith lists the processes whose environment holds the text.
func processesWith(text string) []int {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var pids []int
	for _, process := range all {
		pid := int(process.Proc.P_pid)
		if args, _ := unix.SysctlRaw("kern.procargs2", pid); bytes.Contains(args, []byte(text)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

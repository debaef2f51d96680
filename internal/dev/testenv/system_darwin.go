package testenv

import (
	"errors"
	"os/exec"
)

// macOS has no unshare, so its tests are never sealed.
func raiseLoopback() error    { return errors.ErrUnsupported }
func endWithParent(*exec.Cmd) {}

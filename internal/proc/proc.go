// Package proc tells whether a process is still the one that a record names.
package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"fleettop/fleet"
)

// Liveness is what can be proved of a process.
type Liveness int

// The answers of Check.
const (
	Unknown Liveness = iota // it ran in another namespace or on another machine, or the record lacks its start
	Alive
	Gone
)

// Info describes a running process.
type Info struct {
	fleet.ProcessID
	Parent  int
	Group   int
	Started time.Time
}

// The reasons for which Signal refuses.
var (
	ErrGone     = errors.New("the process has ended")
	ErrUnproven = errors.New("its pid cannot be proved to be the same process: " +
		"it runs in a container or on another machine, or its start time was not recorded")
)

// Of returns the identity of a running process. The error wraps fs.ErrNotExist if there is none.
func Of(pid int) (fleet.ProcessID, error) {
	info, err := Describe(pid)
	return info.ProcessID, err
}

// Check says whether the process with this identity still runs. startedAt is when the record was
// made; it is needed for Claude Code's records on macOS and from old versions, and may be zero otherwise.
func Check(id fleet.ProcessID, startedAt time.Time) Liveness {
	if id.PID <= 0 || !checkable(id, startedAt) {
		return Unknown
	}
	info, err := Describe(id.PID)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Gone
	case err != nil:
		return Unknown
	}
	return compare(id, startedAt, info)
}

// Signal signals a process, but only once Check has proved that it is the one meant.
func Signal(id fleet.ProcessID, startedAt time.Time, signal syscall.Signal) error {
	// On Linux the handle pins the process, so its pid cannot be reused between the check and the signal.
	process, err := os.FindProcess(id.PID)
	if err != nil {
		return err
	}
	defer func() { _ = process.Release() }()
	if err := prove(id, startedAt); err != nil {
		return err
	}
	if err := process.Signal(signal); errors.Is(err, os.ErrProcessDone) {
		return ErrGone
	} else if err != nil {
		return fmt.Errorf("cannot signal pid %d: %w", id.PID, err)
	}
	return nil
}

func prove(id fleet.ProcessID, startedAt time.Time) error {
	switch Check(id, startedAt) {
	case Alive:
		return nil
	case Gone:
		return ErrGone
	default:
		return ErrUnproven
	}
}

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
	"fleettop/internal/platform"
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

// system is one operating system's way with processes.
type system interface {
	describe(pid int) (Info, error)
	list() ([]Info, error)
	environ(pid int) ([]string, error)
	cmdline(pid int) ([]string, error)
	executable(pid int) (string, error)
	// checkable reports whether a record's pid means here what it meant where the record was made.
	checkable(id fleet.ProcessID, startedAt time.Time) bool
	compare(id fleet.ProcessID, startedAt time.Time, running Info) Liveness
}

func own() system {
	if platform.Mac {
		return mac{}
	}
	return procfs{}
}

// Describe returns what is known of a running process. The error wraps fs.ErrNotExist if there is none.
func Describe(pid int) (Info, error) { return own().describe(pid) }

// List describes every process that can be seen.
func List() ([]Info, error) { return own().list() }

// ErrHidden is the error of Environ where the system keeps that secret, as macOS does for its own programs.
var ErrHidden = errors.New("its environment is hidden")

// Environ returns the environment that a process started with, as NAME=value.
func Environ(pid int) ([]string, error) { return own().environ(pid) }

// Cmdline returns a process's arguments, its name first.
func Cmdline(pid int) ([]string, error) { return own().cmdline(pid) }

// Executable returns the path of a process's program.
func Executable(pid int) (string, error) { return own().executable(pid) }

// Of returns the identity of a running process, which is the one that Claude Code would register.
// The error wraps fs.ErrNotExist if there is none.
func Of(pid int) (fleet.ProcessID, error) {
	info, err := Describe(pid)
	return info.ProcessID, err
}

// Registered returns the identity in a registration, spelled as Of does.
func Registered(id fleet.ProcessID) fleet.ProcessID {
	if platform.Imitated {
		id = asOnAMac(id)
	}
	if started, err := parseMacStart(id.Start); err == nil {
		return macID(id.PID, started)
	}
	return id
}

// Check says whether the process with this identity still runs. startedAt is when the record was
// made; it is needed for those of old versions of Claude Code, and may be zero otherwise.
func Check(id fleet.ProcessID, startedAt time.Time) Liveness { return check(own(), id, startedAt) }

func check(on system, id fleet.ProcessID, startedAt time.Time) Liveness {
	if id.PID <= 0 || !on.checkable(id, startedAt) {
		return Unknown
	}
	info, err := on.describe(id.PID)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Gone
	case err != nil:
		return Unknown
	}
	return on.compare(id, startedAt, info)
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

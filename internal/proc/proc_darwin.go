package proc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"fleettop/fleet"

	"golang.org/x/sys/unix"
)

const (
	// ownDomain marks the identities made here, whose Start can be compared exactly.
	ownDomain = "darwin:sysctl"
	// longestStartUp bounds the time from Claude Code's start to its writing of startedAt.
	longestStartUp = 5 * time.Minute
	zombie         = 5 // SZOMB in sys/proc.h
)

func checkable(id fleet.ProcessID, _ time.Time) bool {
	return id.Domain == "" || strings.HasPrefix(id.Domain, "darwin")
}

func compare(id fleet.ProcessID, startedAt time.Time, running Info) Liveness {
	switch {
	case id.Domain == ownDomain && id.Start == running.Start:
		return Alive
	case id.Domain == ownDomain:
		return Gone
	case startedAt.IsZero() || startedAt.Sub(running.Started) > longestStartUp:
		return Unknown
	case running.Started.After(startedAt): // whoever reused the pid started after the record was made
		return Gone
	}
	return Alive
}

// Describe returns what is known of a running process. The error wraps fs.ErrNotExist if there is none.
func Describe(pid int) (Info, error) {
	found, err := unix.SysctlKinfoProcSlice("kern.proc.pid", pid)
	if err != nil && !errors.Is(err, syscall.ESRCH) {
		return Info{}, err
	}
	if len(found) == 0 || found[0].Proc.P_stat == zombie {
		return Info{}, fmt.Errorf("pid %d: %w", pid, fs.ErrNotExist)
	}
	return describe(&found[0]), nil
}

func describe(process *unix.KinfoProc) Info {
	started := time.Unix(process.Proc.P_starttime.Unix())
	return Info{
		ProcessID: fleet.ProcessID{
			PID: int(process.Proc.P_pid), Start: strconv.FormatInt(started.UnixMicro(), 10), Domain: ownDomain,
		},
		Parent:  int(process.Eproc.Ppid),
		Group:   int(process.Eproc.Pgid),
		Started: started,
	}
}

// List describes every process that can be seen.
func List() ([]Info, error) {
	found, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []Info
	for i := range found {
		if found[i].Proc.P_stat != zombie {
			all = append(all, describe(&found[i]))
		}
	}
	return all, err
}

// Environ returns the environment that a process started with, as NAME=value.
func Environ(pid int) ([]string, error) {
	_, environ, err := arguments(pid)
	return environ, err
}

// Cmdline returns a process's arguments, its name first.
func Cmdline(pid int) ([]string, error) {
	args, _, err := arguments(pid)
	return args, err
}

// Executable returns the path of a process's program.
func Executable(pid int) (string, error) {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	path, _, _ := strings.Cut(string(raw[min(4, len(raw)):]), "\x00")
	return path, err
}

// arguments decodes kern.procargs2: a count, the executable's path, padding, the arguments, the environment.
func arguments(pid int) (args, environ []string, err error) {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil {
		return nil, nil, err
	}
	if len(raw) < 4 {
		return nil, nil, fs.ErrNotExist
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(int(binary.NativeEndian.Uint32(raw)), len(words))
	args = words[:count]
	environ = words[count:]
	if end := slices.Index(environ, ""); end >= 0 {
		environ = environ[:end]
	}
	return args, environ, nil
}

// Tell does nothing: no process can open another's standard error here.
func Tell(int, string) {}

package proc

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"time"

	"fleettop/fleet"
)

// mac is macOS's way. It decides from two system calls, which Linux imitates.
type mac struct{}

const (
	macDomain = "darwin"
	// longestStartUp is how long after its start a process is still taken for the one in a record that gives no start.
	// A later record may be a container's, whose pid means another process here.
	longestStartUp = 5 * time.Minute
)

// kernelProcess is what the kernel tells of a process.
type kernelProcess struct {
	pid, parent, group int
	started            time.Time
	zombie             bool
}

// macID gives the start as ps prints it in UTC, which is what Claude Code registers. It has whole
// seconds, in which the pids do not come round.
func macID(pid int, started time.Time) fleet.ProcessID {
	return fleet.ProcessID{PID: pid, Start: started.UTC().Format(time.ANSIC), Domain: macDomain}
}

func parseMacStart(start string) (time.Time, error) {
	return time.Parse(time.ANSIC, strings.TrimSpace(start))
}

func (mac) checkable(id fleet.ProcessID, _ time.Time) bool {
	return id.Domain == macDomain || id.Domain == "" && id.Start == ""
}

func (mac) compare(id fleet.ProcessID, startedAt time.Time, running Info) Liveness {
	_, undated := parseMacStart(id.Start)
	switch {
	case id.Start == running.Start:
		return Alive
	case undated == nil:
		return Gone
	case startedAt.IsZero() || startedAt.Sub(running.Started) > longestStartUp:
		return Unknown
	case running.Started.After(startedAt): // whoever reused the pid started after the record was made
		return Gone
	}
	return Alive
}

func (p kernelProcess) info() Info {
	return Info{ProcessID: macID(p.pid, p.started), Parent: p.parent, Group: p.group, Started: p.started}
}

func (mac) describe(pid int) (Info, error) {
	found, err := kernelProcessOf(pid)
	if err != nil && !errors.Is(err, syscall.ESRCH) {
		return Info{}, err
	}
	if len(found) == 0 || found[0].zombie {
		return Info{}, fmt.Errorf("pid %d: %w", pid, fs.ErrNotExist)
	}
	return found[0].info(), nil
}

func (mac) list() ([]Info, error) {
	found, err := kernelProcesses()
	var all []Info
	for _, process := range found {
		if !process.zombie {
			all = append(all, process.info())
		}
	}
	return all, err
}

func (mac) environ(pid int) ([]string, error) {
	launch, err := launchOf(pid)
	if err == nil && len(launch.environ) == 0 {
		return nil, ErrHidden
	}
	return launch.environ, err
}

func (mac) cmdline(pid int) ([]string, error) {
	launch, err := launchOf(pid)
	return launch.args, err
}

func (mac) executable(pid int) (string, error) {
	launch, err := launchOf(pid)
	return launch.executable, err
}

// launch is what a process was started with.
type launch struct {
	executable    string
	args, environ []string
}

// launchOf decodes kern.procargs2: a count, the program's path, padding, the arguments and the environment.
func launchOf(pid int) (launch, error) {
	const countSize = 4
	raw, err := kernelArguments(pid)
	if err != nil || len(raw) < countSize {
		return launch{}, cmp.Or(err, fs.ErrNotExist)
	}
	executable, rest, _ := strings.Cut(string(raw[countSize:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(int(binary.NativeEndian.Uint32(raw)), len(words))
	environ := words[count:]
	if end := slices.Index(environ, ""); end >= 0 {
		environ = environ[:end]
	}
	return launch{executable, words[:count], environ}, nil
}

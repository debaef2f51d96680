package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"fleettop/fleet"
	"fleettop/internal/descriptors"
)

// procfs is Linux's way.
type procfs struct{}

// tick is the unit of the times in /proc, which is the same on every architecture.
const tick = 10 * time.Millisecond

var ownDomain = sync.OnceValue(func() string {
	machine, _ := os.ReadFile("/etc/machine-id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return "linux:" + string(bytes.TrimSpace(machine)) + ":" + namespace
})

func (p procfs) checkable(id fleet.ProcessID, startedAt time.Time) bool {
	if id.Start == "" || id.Domain != "" {
		return id.Start != "" && id.Domain == ownDomain()
	}
	// Older Claude Code names no namespace. A record is from here if its process is here, or if it
	// agrees with this boot's clock and its process is not in a container, under another pid.
	if info, err := p.describe(id.PID); err == nil && info.Start == id.Start {
		return true
	}
	if startedAt.Sub(startTime(id.Start)).Abs() > time.Minute {
		return false
	}
	all, err := p.list()
	return err == nil && !slices.ContainsFunc(all, func(info Info) bool {
		return info.Start == id.Start && nested(info.PID)
	})
}

// nested reports whether a process is in a pid namespace below this one. One that has ended is in none.
func nested(pid int) bool {
	status, _ := os.ReadFile(file(pid, "status"))
	_, rest, _ := strings.Cut(string(status), "\nNSpid:")
	pids, _, _ := strings.Cut(rest, "\n")
	return len(strings.Fields(pids)) > 1
}

// startTime turns ticks since boot into a time.
func startTime(start string) time.Time {
	ticks, _ := strconv.ParseInt(start, 10, 64)
	const sinceBoot = 7 // CLOCK_BOOTTIME
	var uptime unix.Timespec
	_ = unix.ClockGettime(sinceBoot, &uptime) // every kernel that Go runs on has this clock
	return time.Now().Add(time.Duration(ticks)*tick - time.Duration(uptime.Nano()))
}

func (procfs) compare(id fleet.ProcessID, _ time.Time, running Info) Liveness {
	if running.Start == id.Start {
		return Alive
	}
	return Gone
}

func file(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func (procfs) describe(pid int) (Info, error) {
	stat, err := descriptors.ReadFile(file(pid, "stat"))
	if errors.Is(err, syscall.ESRCH) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return Info{}, err
	}
	// The name, field 2, may hold spaces and brackets; fields[0] is field 3.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 20 {
		return Info{}, fmt.Errorf("%s is too short", file(pid, "stat"))
	}
	if fields[0] == "Z" || fields[0] == "X" {
		return Info{}, fmt.Errorf("pid %d has exited: %w", pid, fs.ErrNotExist)
	}
	info := Info{
		ProcessID: fleet.ProcessID{PID: pid, Start: fields[19], Domain: ownDomain()}, Started: startTime(fields[19]),
	}
	info.Parent, _ = strconv.Atoi(fields[1])
	info.Group, _ = strconv.Atoi(fields[2])
	return info, nil
}

func (p procfs) list() ([]Info, error) {
	entries, err := os.ReadDir("/proc")
	var all []Info
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if info, err := p.describe(pid); err == nil {
				all = append(all, info)
			}
		}
	}
	return all, err
}

func (procfs) environ(pid int) ([]string, error) { return readStrings(file(pid, "environ")) }

func (procfs) cmdline(pid int) ([]string, error) { return readStrings(file(pid, "cmdline")) }

func (procfs) executable(pid int) (string, error) { return os.Readlink(file(pid, "exe")) }

func readStrings(path string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil || len(data) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00"), nil
}

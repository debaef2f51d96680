package proc

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/internal/descriptors"
)

// This file imitates macOS's system calls, for tests of what is decided from them. No release calls it.

// bootTime has whole seconds, so that every process arrives at the same start for another.
var bootTime = sync.OnceValue(func() time.Time {
	stat, _ := descriptors.ReadFile("/proc/stat")
	_, rest, _ := strings.Cut(string(stat), "\nbtime ")
	line, _, _ := strings.Cut(rest, "\n")
	seconds, _ := strconv.ParseInt(line, 10, 64)
	return time.Unix(seconds, 0)
})

func startOf(id fleet.ProcessID) time.Time {
	ticks, _ := strconv.ParseInt(id.Start, 10, 64)
	return bootTime().Add(time.Duration(ticks) * tick)
}

func imitate(info Info) kernelProcess {
	return kernelProcess{pid: info.PID, parent: info.Parent, group: info.Group, started: startOf(info.ProcessID)}
}

func kernelProcessOf(pid int) ([]kernelProcess, error) {
	info, err := procfs{}.describe(pid)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return []kernelProcess{imitate(info)}, err
}

func kernelProcesses() (processes []kernelProcess, err error) {
	all, err := procfs{}.list()
	for _, info := range all {
		processes = append(processes, imitate(info))
	}
	return processes, err
}

// kernelArguments leaves out the environment of the system's own programs, with no error.
func kernelArguments(pid int) ([]byte, error) {
	executable, err := procfs{}.executable(pid)
	args, _ := procfs{}.cmdline(pid)
	if err != nil || len(args) == 0 {
		return nil, syscall.EINVAL
	}
	words := args
	if !slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}, filepath.Dir(executable)) {
		environ, _ := procfs{}.environ(pid)
		words = slices.Concat(args, environ)
	}
	raw := binary.NativeEndian.AppendUint32(nil, uint32(len(args)))
	return append(raw, executable+"\x00\x00\x00"+strings.Join(words, "\x00")+"\x00"...), nil
}

// asOnAMac turns what Claude Code registers on this machine into what it would on a Mac.
func asOnAMac(id fleet.ProcessID) fleet.ProcessID {
	switch _, notTicks := strconv.Atoi(id.Start); {
	case notTicks != nil:
	case id.Domain == ownDomain():
		return macID(id.PID, startOf(id))
	case id.Domain == "": // an old version
		return fleet.ProcessID{PID: id.PID}
	}
	return id
}

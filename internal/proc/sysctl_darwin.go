package proc

import (
	"time"

	"golang.org/x/sys/unix"

	"fleettop/fleet"
)

func kernelProcessOf(pid int) ([]kernelProcess, error) { return sysctl("kern.proc.pid", pid) }

func kernelProcesses() ([]kernelProcess, error) { return sysctl("kern.proc.all") }

func sysctl(name string, args ...int) ([]kernelProcess, error) {
	const zombie = 5 // SZOMB in sys/proc.h
	found, err := unix.SysctlKinfoProcSlice(name, args...)
	processes := make([]kernelProcess, len(found))
	for i := range found {
		each := &found[i]
		processes[i] = kernelProcess{
			pid: int(each.Proc.P_pid), parent: int(each.Eproc.Ppid), group: int(each.Eproc.Pgid),
			started: time.Unix(each.Proc.P_starttime.Unix()), zombie: each.Proc.P_stat == zombie,
		}
	}
	return processes, err
}

func kernelArguments(pid int) ([]byte, error) { return unix.SysctlRaw("kern.procargs2", pid) }

func asOnAMac(id fleet.ProcessID) fleet.ProcessID { return id }

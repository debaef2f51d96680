// Package offspring finds the descendants of a process, even detached ones, by a variable that they inherit.
package offspring

import (
	"errors"
	"slices"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
)

// Marker is a NAME=value that only one process and its descendants have in their environment.
type Marker string

// Processes lists the live processes that have the marker, and those under them whose environment is hidden.
func (m Marker) Processes() (found []fleet.ProcessID) {
	all, _ := proc.List()
	marked := map[int]bool{}
	var hidden []proc.Info
	for _, process := range all {
		environ, err := proc.Environ(process.PID)
		if slices.Contains(environ, string(m)) {
			marked[process.PID] = true
			found = append(found, process.ProcessID)
		} else if errors.Is(err, proc.ErrHidden) {
			hidden = append(hidden, process)
		}
	}
	for grew := true; grew; {
		grew = false
		for _, process := range hidden {
			if !marked[process.PID] && marked[process.Parent] {
				marked[process.PID] = true
				found = append(found, process.ProcessID)
				grew = true
			}
		}
	}
	return found
}

// End kills the processes that have the marker, and any that they start meanwhile. It reports whether all are gone.
func (m Marker) End() bool {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		found := m.Processes()
		if len(found) == 0 {
			return true
		}
		// All are held still first, or the end of one could have another start a process that no marker shows.
		for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
			for _, process := range found {
				_ = proc.Signal(process, time.Time{}, signal) // it may have just ended
			}
			found = m.Processes()
		}
	}
	return false
}

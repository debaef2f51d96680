// Package offspring finds the descendants of a process, even detached ones, by a variable that they inherit.
package offspring

import (
	"slices"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
)

// Marker is a NAME=value that only one process and its descendants have in their environment.
type Marker string

// Processes lists the live processes that have the marker.
func (m Marker) Processes() []fleet.ProcessID {
	all, _ := proc.List()
	var found []fleet.ProcessID
	for _, process := range all {
		if environ, _ := proc.Environ(process.PID); slices.Contains(environ, string(m)) {
			found = append(found, process.ProcessID)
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
		for _, process := range found {
			_ = proc.Signal(process, time.Time{}, syscall.SIGKILL) // it may have just ended
		}
	}
	return false
}

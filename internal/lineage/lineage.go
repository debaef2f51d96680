// Package lineage finds the descendants of a process, even detached ones, by a variable that they inherit.
package lineage

import (
	"slices"
	"syscall"
	"time"

	"fleettop/internal/proc"
)

// Marker is a NAME=value that only the processes of one lineage have in their environment.
type Marker string

// Processes lists the lineage's live processes.
func (m Marker) Processes() []proc.Identity {
	all, _ := proc.List()
	var found []proc.Identity
	for _, process := range all {
		if environ, _ := proc.Environ(process.PID); slices.Contains(environ, string(m)) {
			found = append(found, process.Identity)
		}
	}
	return found
}

// End kills the lineage's processes, and any that they start meanwhile. It reports whether all are gone.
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

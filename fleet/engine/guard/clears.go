package guard

import (
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
)

// processSession is the session that a process runs, and the one that it ran before.
type processSession struct {
	identity         fleet.ProcessID
	current, earlier string
	switched         time.Time
}

// clearLag is how long before its process is seen to switch a session that /clear begins can be dated.
const clearLag = 10 * time.Second

// noteClears records each /clear that no hook told of, as in the moment before a session has loaded a new hook.
func (g *guard) noteClears(snapshot *fleet.Snapshot) {
	processes := map[int]processSession{}
	for session := range snapshot.Live() {
		if session.Process == nil || session.SweepID != "" {
			continue
		}
		known := g.processes[session.Process.PID]
		if known.identity != session.Process.ProcessID {
			known = processSession{identity: session.Process.ProcessID, current: session.ID}
		} else if known.current != session.ID {
			known.current, known.earlier, known.switched = session.ID, known.current, time.Now()
		}
		// one that is resumed may have begun so too
		isNew := session.Cleared && known.switched.Sub(session.Started) < clearLag
		if known.earlier != "" && isNew && session.Account == session.ID {
			g.installer.Fault("note a /clear",
				g.installer.RecordClear(fleet.Clear{From: known.earlier, To: session.ID}))
			known.earlier = ""
		}
		processes[session.Process.PID] = known
	}
	for pid, known := range g.processes { // between two sessions a process can seem to run none
		if _, live := processes[pid]; !live && proc.Check(known.identity, time.Time{}) == proc.Alive {
			processes[pid] = known
		}
	}
	g.processes = processes
}

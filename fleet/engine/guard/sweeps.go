package guard

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/limit"
	"fleettop/fleet/sweep"
)

// searchEvery spaces out the search for sweeps that were started with another state folder.
const searchEvery = 2 * time.Second

// sweepWatch is what the guard remembers of the sweeps that limits hold.
type sweepWatch struct {
	killed   map[string]bool // the workers that it has asked to stop, while they are live
	searched time.Time
}

// holdSweeps applies the reached limits to the sweeps and workers that they cover. Their runners do the stopping.
func (g *guard) holdSweeps(ctx context.Context, snapshot *fleet.Snapshot, limits []limit.Limit) {
	maps.DeleteFunc(g.sweeps.killed, func(id string, _ bool) bool {
		node, err := snapshot.Find(fleet.Ref{ID: id})
		return err != nil || node.Stopped()
	})
	for i := range limits {
		switch l := &limits[i]; {
		case !l.Acts() || l.Then == fleet.ThenWarn:
		case l.Everything():
			for _, view := range g.unheldSweeps(snapshot, l) {
				g.holdSweep(ctx, view, l)
			}
		case l.Then == fleet.ThenKill:
			g.killWorkers(ctx, l)
		}
	}
}

// unheldSweeps reads journals only while the snapshot shows a sweep to hold, and now and then for those that it
// cannot show.
func (g *guard) unheldSweeps(snapshot *fleet.Snapshot, l *limit.Limit) []sweep.View {
	shown := slices.ContainsFunc(snapshot.Sweeps, func(each *fleet.Sweep) bool {
		return each.Abandoned || each.Live() &&
			(each.Status == fleet.SweepRunning || each.Status == fleet.SweepPaused && l.Then == fleet.ThenKill)
	})
	if !shown && time.Since(g.sweeps.searched) < searchEvery {
		return nil
	}
	g.sweeps.searched = time.Now()
	return sweep.Active(g.engine.Options().Sweeps(), g.roots)
}

func (g *guard) holdSweep(ctx context.Context, view sweep.View, l *limit.Limit) {
	pause := control.SweepPause{Limit: l.Key, Sweep: view.ID, Store: string(view.Folder.Store())}
	going := view.Status == fleet.SweepRunning || view.Status == fleet.SweepPaused
	switch {
	case view.Abandoned, l.Then == fleet.ThenKill && going:
		g.tellSweep(ctx, view, sweep.Request{Kind: fleet.ActKill}, l.By)
		// a freeze too: it starts no more workers
	case view.Status == fleet.SweepRunning && !slices.Contains(g.memory.Paused, pause):
		if g.tellSweep(ctx, view, sweep.Request{Kind: fleet.ActPause, Held: true}, l.By) {
			g.memory.Paused = append(slices.Clone(g.memory.Paused), pause)
		}
	}
}

func (g *guard) killWorkers(ctx context.Context, l *limit.Limit) {
	for _, node := range l.Nodes {
		if !isWorker(node) || g.sweeps.killed[node.ID()] {
			continue
		}
		view, err := g.engine.Options().Sweeps().Read(node.Session.SweepID)
		g.installer.Fault("read a sweep", err)
		if g.sweeps.killed == nil {
			g.sweeps.killed = map[string]bool{}
		}
		g.sweeps.killed[node.ID()] = err == nil &&
			g.tellSweep(ctx, view, sweep.Request{Kind: fleet.ActKill, Session: node.ID()}, l.By)
	}
}

// resumeSweeps resumes the sweeps that were paused by limits which no longer apply, and that nobody has stopped since.
func (g *guard) resumeSweeps(ctx context.Context) {
	paused := g.memory.Paused
	g.memory.Paused = slices.DeleteFunc(slices.Clone(paused), func(pause control.SweepPause) bool {
		return !slices.Contains(g.memory.Fired, pause.Limit)
	})
	for _, pause := range paused {
		sameSweep := func(other control.SweepPause) bool { return other.Sweep == pause.Sweep }
		if slices.ContainsFunc(g.memory.Paused, sameSweep) {
			continue
		}
		view, err := cmp.Or(sweep.Store(pause.Store), g.engine.Options().Sweeps()).Read(pause.Sweep)
		if err == nil && view.Status == fleet.SweepPaused && !view.Piloted {
			g.tellSweep(ctx, view, sweep.Request{Kind: fleet.ActResume}, "guard")
		}
	}
}

func (g *guard) tellSweep(ctx context.Context, view sweep.View, request sweep.Request, by string) (told bool) {
	request.Reason = "by " + by
	message, err := view.Tell(ctx, request)
	g.installer.Fault(string(request.Kind)+" a sweep", err)
	if err == nil {
		g.installer.Record(fleet.LogEntry{
			By: by, Action: request.Kind, Target: cmp.Or(request.Session, view.ID), Outcome: message,
		})
	}
	return err == nil
}

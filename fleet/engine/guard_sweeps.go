package engine

import (
	"context"
	"maps"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/control"
)

// holdSweeps applies a reached limit to the sweeps and workers that it covers. Their runners do the stopping.
func (g *guard) holdSweeps(ctx context.Context, snapshot *fleet.Snapshot, l limit, ledger *control.Ledger) {
	maps.DeleteFunc(g.stopped, func(id string, _ bool) bool { return stopOf(snapshot.Find(id)) == stopSeen })
	nodes := slices.DeleteFunc(slices.Clone(l.nodes), func(node fleet.Node) bool { return !isSession(node) || node.Session.SweepID == "" })
	for _, sweep := range snapshot.Sweeps {
		if l.sweeps && sweep.Live() {
			nodes = append(nodes, fleet.Node{Sweep: sweep})
		}
	}
	for _, node := range nodes {
		pause := control.SweepPause{Limit: l.key, Sweep: node.ID()}
		switch {
		case l.then == fleet.ThenKill && !g.stopped[node.ID()]:
			g.stopped[node.ID()] = g.tellSweep(ctx, snapshot, node, fleet.ActKill, l.by)
		case l.then == fleet.ThenKill, l.then == fleet.ThenWarn, node.Sweep == nil:
		case node.Sweep.Status == fleet.SweepRunning && !slices.Contains(ledger.Paused, pause): // a freeze too: it starts no more workers
			if g.tellSweep(ctx, snapshot, node, fleet.ActPause, l.by) {
				ledger.Paused = append(slices.Clone(ledger.Paused), pause)
			}
		}
	}
}

// resumeSweeps resumes the sweeps that were paused by limits which no longer apply.
func (g *guard) resumeSweeps(ctx context.Context, snapshot *fleet.Snapshot, ledger *control.Ledger) {
	paused := ledger.Paused
	ledger.Paused = slices.DeleteFunc(slices.Clone(paused), func(pause control.SweepPause) bool { return !slices.Contains(ledger.Fired, pause.Limit) })
	for _, pause := range paused {
		if slices.ContainsFunc(ledger.Paused, func(other control.SweepPause) bool { return other.Sweep == pause.Sweep }) {
			continue
		}
		if node, err := snapshot.Find(pause.Sweep); err == nil && node.Sweep != nil && node.Sweep.Status == fleet.SweepPaused {
			g.tellSweep(ctx, snapshot, node, fleet.ActResume, "guard")
		}
	}
}

func (g *guard) tellSweep(ctx context.Context, snapshot *fleet.Snapshot, node fleet.Node, kind fleet.ActionKind, by string) (told bool) {
	s, err := g.engine.planner(snapshot, fleet.Action{Kind: kind, By: by}).sweepStep(node)
	if err != nil {
		return false
	}
	outcome, err := s.take(ctx)
	if err == nil {
		_ = g.installer.Record(fleet.LogEntry{By: by, Action: kind, Target: node.ID(), Outcome: outcome.Message})
	}
	return err == nil
}

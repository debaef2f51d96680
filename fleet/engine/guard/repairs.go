package guard

import (
	"errors"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/coverage"
	"fleettop/fleet/limit"
	"fleettop/internal/proc"
)

const (
	// settleTime is how long a fault must last to be acted on, since a file can be missing or
	// half written while it is saved, and a session has the plugin only a moment after it starts.
	settleTime  = time.Second
	upkeepEvery = 4 * time.Second
)

// repairs is what the guard knows of the places where a limit would not hold.
type repairs struct {
	hooks   *install.HookReader
	missing map[string]time.Time // by Claude folder, since when it lacks the hook or the plugin
	gaps    map[string]time.Time // by what the user is to be told, since when it holds
	told    map[string]bool
	ended   map[fleet.ProcessID]bool // the print runs that it has signalled
	upkept  time.Time
}

// doubts reports whether a fault is waiting to settle.
func (r *repairs) doubts() bool {
	for _, since := range r.missing {
		if time.Since(since) < 2*settleTime {
			return true
		}
	}
	return len(r.gaps) > len(r.told)
}

// checkCoverage repairs what it can, and tells the user of the rest.
func (g *guard) checkCoverage(snapshot *fleet.Snapshot, limits []limit.Limit) {
	due := time.Since(g.repairs.upkept) >= upkeepEvery
	if due {
		g.repairs.upkept = time.Now()
		g.installer.Fault("clear up after a relay", g.installer.DropStaleReports())
		g.engine.SaveMeters()
	}
	if len(g.state.Budgets) > 0 || len(g.state.Config.Rules) > 0 {
		g.restore(due)
	}
	g.tellOfGaps(slices.Concat(coverage.Gaps(limits), coverage.IgnoredStops(snapshot)))
	for i := range limits {
		if l := &limits[i]; l.Acts() && l.Halts && l.Then == fleet.ThenKill {
			g.endUnreachablePrintRuns(l)
		}
	}
}

// restore puts back the hook or the plugin if anything but `hooks uninstall` has taken it out while a limit stands.
func (g *guard) restore(thorough bool) {
	roots := g.installer.Setup().Roots
	hooked := g.repairs.hooks.Hooked(roots)
	missing := map[string]time.Time{}
	for _, root := range roots {
		since, wasMissing := g.repairs.missing[root]
		if slices.Contains(hooked, root) && !thorough && !wasMissing {
			continue
		}
		status, broken := g.installer.Status(root)
		switch {
		case (status.Hook || broken != nil) && status.Plugin:
		case !wasMissing:
			missing[root] = time.Now()
		case time.Since(since) < settleTime, time.Since(since) > 2*settleTime && !thorough:
			missing[root] = since
		default:
			missing[root] = since
			g.reinstall(root, status)
		}
	}
	g.repairs.missing = missing
}

func (g *guard) reinstall(root string, before install.Installation) {
	err := g.installer.Install(root)
	if after, _ := g.installer.Status(root); after == before {
		g.installer.Fault("put back the hook and the plugin", err)
		return
	}
	g.tellUser(fleet.LogEntry{
		By: engine.ByGuard, Action: fleet.ActInstallHooks, Target: root,
		Reason:  "The hook or the plugin was removed while a limit stands.",
		Outcome: "put it back; `fleettop hooks uninstall` removes it for good",
	})
}

func (g *guard) tellOfGaps(gaps []coverage.Gap) {
	current := map[string]time.Time{}
	told := map[string]bool{}
	for _, gap := range gaps {
		since, known := g.repairs.gaps[gap.What]
		if !known {
			since = time.Now()
		}
		current[gap.What] = since
		if time.Since(since) < settleTime {
			continue
		}
		if !g.repairs.told[gap.What] && !told[gap.What] {
			g.tellUser(fleet.LogEntry{
				By: engine.ByGuard, Action: "warn", Target: gap.SessionID, Reason: gap.What + ".", Outcome: gap.Fix,
			})
		}
		told[gap.What] = true
	}
	g.repairs.gaps = current
	g.repairs.told = told
}

// endUnreachablePrintRuns stops by a signal the print runs in which no gate could refuse a request.
func (g *guard) endUnreachablePrintRuns(l *limit.Limit) {
	for _, node := range l.Nodes {
		session := node.Session
		if !node.IsSession() || session.Unreachable == "" || !slices.Contains(g.installer.Setup().Roots, session.Root) {
			continue
		}
		for _, process := range session.Processes() {
			if !process.Unattended || g.repairs.ended[process.ProcessID] {
				continue
			}
			g.repairs.ended[process.ProcessID] = true
			err := claude.EndPrintRun(process.ProcessID, process.Started, l.Reason())
			if !errors.Is(err, proc.ErrGone) {
				g.installer.Fault("end a print run", err)
				g.installer.Record(fleet.LogEntry{
					By: l.By, Action: fleet.ActEndProcess, Target: session.ID,
					Outcome: "told it to end, as it runs no hook",
				})
			}
		}
	}
}

package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/sweep/planning"
	"fleettop/fleet/sweep/runner"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/humanize"
	"fleettop/internal/paths"
)

func (e *Engine) sweepSite() (planning.Defaults, error) {
	dir, err := filepath.Abs(e.opts.WorkDir)
	return planning.Defaults{Dir: dir, Root: e.opts.Roots[0], Claude: e.opts.Claude, Store: e.Sweeps()}, err
}

// PlanSweep checks a spec and finds its items. It spends nothing, but runs the spec's
// items-command, and asks Claude Code about tools that are not a preset's.
func (e *Engine) PlanSweep(ctx context.Context, s spec.Spec) (spec.Plan, error) {
	if e.opts.ReadOnly && (s.ItemsCommand != "" || slices.ContainsFunc(s.Chain(), spec.Step.Custom)) {
		return spec.Plan{}, ErrReadOnly
	}
	site, err := e.sweepSite()
	if err != nil {
		return spec.Plan{}, err
	}
	return site.Plan(ctx, s)
}

// ProposeItems runs a plan's planner, which spends, and returns the plan with the items to confirm.
func (e *Engine) ProposeItems(ctx context.Context, plan spec.Plan) (spec.Plan, error) {
	if e.opts.ReadOnly {
		return spec.Plan{}, ErrReadOnly
	}
	if err := e.checkUnspent(); err != nil && plan.NeedsItems() {
		return spec.Plan{}, err
	}
	meter, err := runner.NewCostReader(e.Installer().Dirs())
	if err != nil {
		return spec.Plan{}, err
	}
	return runner.Propose(ctx, plan, meter)
}

// StartSweep starts a plan under a detached runner and returns the sweep's id.
func (e *Engine) StartSweep(ctx context.Context, plan spec.Plan) (string, error) {
	if e.opts.ReadOnly {
		return "", ErrReadOnly
	}
	if err := e.checkUnspent(); err != nil {
		return "", err
	}
	folder, err := e.Sweeps().Start(ctx, plan)
	if err != nil {
		return "", err
	}
	e.logSweep("sweep", folder.ID(), fmt.Sprintf("started %q on %s", plan.Name, humanize.Plural(len(plan.Items), "item")), nil)
	return folder.ID(), nil
}

// logSweep records what did not go through Do.
func (e *Engine) logSweep(kind fleet.ActionKind, id, outcome string, err error) {
	if err != nil {
		outcome = "failed: " + err.Error()
	}
	e.Installer().Record(fleet.LogEntry{By: "user", Action: kind, Target: id, Reason: "asked for by the user", Outcome: outcome})
	e.Refresh()
}

// SweepSpec returns what a sweep was asked, to run it again.
func (e *Engine) SweepSpec(id string) (spec.Spec, error) {
	view, err := e.Sweeps().Read(id)
	if err != nil {
		return spec.Spec{}, err
	}
	s := view.Plan.Spec
	s.Dir, s.SweepLimits, s.Report = view.Plan.Dir, view.Limits, "" // its report has taken that name
	if s.ItemsFrom == "-" {
		s.ItemsFrom, s.Null, s.Items = "", false, view.Plan.Items
	}
	if site, err := e.sweepSite(); err == nil && site.Dir == s.Dir {
		s.Dir = ""
	}
	return s, nil
}

// LoadSweepSpec reads a TOML file.
func (e *Engine) LoadSweepSpec(path string) (spec.Spec, error) {
	return planning.LoadSpec(paths.Resolve(e.opts.WorkDir, path))
}

// SaveSweepSpec writes a new TOML file and returns its path: the first free of sweep.toml,
// sweep-2.toml… if path is empty, and likewise for a path that is taken.
func (e *Engine) SaveSweepSpec(s spec.Spec, path string) (string, error) {
	if e.opts.ReadOnly {
		return "", ErrReadOnly
	}
	site, err := e.sweepSite()
	if err != nil {
		return "", err
	}
	return planning.SaveSpec(s, paths.Resolve(site.Dir, cmp.Or(path, "sweep.toml")))
}

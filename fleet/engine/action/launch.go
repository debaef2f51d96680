package action

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"fleettop/fleet"
	"fleettop/fleet/sweep/planning"
	"fleettop/fleet/sweep/runner"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/humanize"
	"fleettop/internal/paths"
)

func (s *Service) sweepDefaults() (planning.Defaults, error) {
	dir, err := filepath.Abs(s.opts.WorkDir)
	return planning.Defaults{Dir: dir, Root: s.opts.Roots[0], Claude: s.opts.Claude, Store: s.opts.Sweeps()}, err
}

// prepareSweep passes the gate with work that comes before a sweep, and that the log does not list.
func (s *Service) prepareSweep(ctx context.Context, work func() error) error {
	take := func(context.Context) (fleet.Outcome, error) { return fleet.Outcome{}, work() }
	return s.perform(ctx, fleet.ActPrepareSweep, step{unlogged: true, take: take})
}

// PlanSweep runs the spec's items-command, and asks Claude Code about tools that are not a preset's.
func (s *Service) PlanSweep(ctx context.Context, asked spec.Spec) (plan spec.Plan, err error) {
	work := func() error {
		defaults, err := s.sweepDefaults()
		if err == nil {
			plan, err = defaults.Plan(ctx, asked)
		}
		return err
	}
	if asked.PlanningRunsProgram() {
		err = s.prepareSweep(ctx, work)
	} else {
		err = work()
	}
	return plan, err
}

// ProposeItems is part of spec.Launcher.
func (s *Service) ProposeItems(ctx context.Context, plan spec.Plan) (proposed spec.Plan, err error) {
	err = s.prepareSweep(ctx, func() error {
		if err := s.checkUnspent(ctx); err != nil {
			return err
		}
		costs, err := runner.NewCostReader(s.opts.ControlDirs())
		if err == nil {
			proposed, err = runner.Propose(ctx, plan, costs)
		}
		return err
	})
	return proposed, err
}

// StartSweep starts a plan under a detached runner.
func (s *Service) StartSweep(ctx context.Context, plan spec.Plan) (fleet.Ref, error) {
	folder := s.opts.Sweeps().NewFolder()
	start := func(ctx context.Context) (fleet.Outcome, error) {
		if err := s.checkUnspent(ctx); err != nil {
			return fleet.Outcome{}, err
		}
		message := fmt.Sprintf("started %q on %s", plan.Name, humanize.Plural(len(plan.Items), "item"))
		return fleet.Outcome{Message: message}, folder.Start(ctx, plan)
	}
	return folder.Ref(), s.perform(ctx, fleet.ActStartSweep, step{target: folder.Ref(), take: start})
}

// SweepSpec is part of spec.Launcher.
func (s *Service) SweepSpec(_ context.Context, ref fleet.Ref) (spec.Spec, error) {
	view, err := s.opts.Sweeps().Read(ref.ID)
	if err != nil {
		return spec.Spec{}, err
	}
	again := view.Plan.Spec
	again.SweepLimits = view.Limits
	again.Report = "" // its report has taken that name
	if again.ItemsFrom == "-" {
		again.ItemsFrom = ""
		again.Null = false
		again.Items = view.Plan.Items
	}
	again.Dir = view.Plan.Dir
	if defaults, err := s.sweepDefaults(); err == nil && defaults.Dir == again.Dir {
		again.Dir = ""
	}
	return again, nil
}

// LoadSpec reads a TOML file.
func (s *Service) LoadSpec(_ context.Context, path string) (spec.Spec, error) {
	return planning.LoadSpec(paths.Resolve(s.opts.WorkDir, path))
}

// SaveSpec takes an empty path for sweep.toml.
func (s *Service) SaveSpec(ctx context.Context, asked spec.Spec, path string) (saved string, err error) {
	err = s.prepareSweep(ctx, func() error {
		defaults, err := s.sweepDefaults()
		if err == nil {
			saved, err = planning.SaveSpec(asked, paths.Resolve(defaults.Dir, cmp.Or(path, "sweep.toml")))
		}
		return err
	})
	return saved, err
}

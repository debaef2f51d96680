package spec

import (
	"context"

	"fleettop/fleet"
)

// Launcher is what a fleet that can run sweeps has beside its fleet.Source.
type Launcher interface {
	// PlanSweep checks a spec and finds its items. It spends nothing.
	PlanSweep(ctx context.Context, s Spec) (Plan, error)
	// ProposeItems runs a plan's planner, which spends, and returns the plan with the items to confirm.
	ProposeItems(ctx context.Context, plan Plan) (Plan, error)
	// StartSweep starts that very plan.
	StartSweep(ctx context.Context, plan Plan) (fleet.Ref, error)

	// SweepSpec returns what a sweep was asked, to run it again.
	SweepSpec(ctx context.Context, sweep fleet.Ref) (Spec, error)
	LoadSpec(ctx context.Context, path string) (Spec, error)
	// SaveSpec writes a new TOML file, under the first free name that is like path, and returns that.
	SaveSpec(ctx context.Context, s Spec, path string) (string, error)
}

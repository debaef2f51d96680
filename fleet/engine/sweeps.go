package engine

import (
	"context"
	"errors"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
)

// sweepTracker follows the sweeps' journals. Only the engine's goroutine calls it.
type sweepTracker struct{}

func newSweepTracker(opts Options) *sweepTracker { return &sweepTracker{} }

// watchDirs names the folders in which a change calls for current again. They need not exist.
func (t *sweepTracker) watchDirs() []string { return nil }

// current returns the sweeps, newest first; one that did not change is the same pointer. It is
// called at the start, after a change in watchDirs, on Refresh and on the slow poll.
func (t *sweepTracker) current() []*fleet.Sweep { return nil }

// actOnSweep is Do for a sweep or, when worker is set, for the one worker with that session id.
func (e *Engine) actOnSweep(ctx context.Context, action fleet.Action, sweep *fleet.Sweep, worker string) (string, error) {
	return "", errors.ErrUnsupported
}

// PlanSweep checks a spec and finds its items. It spends nothing.
func (e *Engine) PlanSweep(ctx context.Context, s spec.Spec) (spec.Plan, error) {
	return spec.Plan{}, errors.ErrUnsupported
}

// StartSweep starts a plan under a detached runner and returns the sweep's id.
func (e *Engine) StartSweep(ctx context.Context, plan spec.Plan) (string, error) {
	return "", errors.ErrUnsupported
}

// ProposeItems runs a plan's planner, which spends, and returns the plan with the items to confirm.
func (e *Engine) ProposeItems(ctx context.Context, plan spec.Plan) (spec.Plan, error) {
	return spec.Plan{}, errors.ErrUnsupported
}

// SweepSpec returns what a sweep was asked, to run it again.
func (e *Engine) SweepSpec(id string) (spec.Spec, error) { return spec.Spec{}, errors.ErrUnsupported }

// LoadSweepSpec reads a TOML file.
func (e *Engine) LoadSweepSpec(path string) (spec.Spec, error) {
	return spec.Spec{}, errors.ErrUnsupported
}

// SaveSweepSpec writes a new TOML file and returns its path: the first free of sweep.toml,
// sweep-2.toml… if path is empty.
func (e *Engine) SaveSweepSpec(s spec.Spec, path string) (string, error) {
	return "", errors.ErrUnsupported
}

// WorkerCommands returns the commands that resume and fork a session of a sweep.
func (e *Engine) WorkerCommands(id, sessionID string) (fleet.WorkerCommands, error) {
	return fleet.WorkerCommands{}, errors.ErrUnsupported
}

// ApplySweep gathers the changes of a sweep's successful items onto one new branch.
func (e *Engine) ApplySweep(ctx context.Context, id string) (fleet.Applied, error) {
	return fleet.Applied{}, errors.ErrUnsupported
}

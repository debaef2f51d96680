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

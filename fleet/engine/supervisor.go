package engine

import "fleettop/fleet"

// supervisor joins fleettop's own state to the fleet and applies budgets and rules. Only the
// engine's goroutine calls it.
type supervisor struct{}

func newSupervisor(opts Options) *supervisor { return &supervisor{} }

// watchDirs names the folders in which a change calls for evidence again. They need not exist.
func (s *supervisor) watchDirs() []string { return nil }

// evidence reads the state. It is called at the start, after a change in watchDirs, on Refresh
// and on the slow poll.
func (s *supervisor) evidence() fleet.Evidence { return fleet.Evidence{} }

// review is called with each snapshot just before it is published, and returns its Control.
// Rules act only when following is true, as it is under Run and not under Load.
func (s *supervisor) review(snapshot *fleet.Snapshot, following bool) fleet.Control {
	return fleet.Control{}
}

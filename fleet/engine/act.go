package engine

import (
	"context"
	"errors"

	"fleettop/fleet"
)

// Confirm says what to ask before an action, or why it cannot be taken. It changes nothing.
func (e *Engine) Confirm(action fleet.Action) (fleet.Confirmation, error) {
	return fleet.Confirmation{}, errors.ErrUnsupported
}

// Do takes an action that the user has confirmed, installing the hook first if it needs one.
func (e *Engine) Do(ctx context.Context, action fleet.Action) (fleet.Outcome, error) {
	return fleet.Outcome{}, errors.ErrUnsupported
}

// Shells lists the commands that a session, or one agent's subtree, started and that still run.
func (e *Engine) Shells(id string) ([]fleet.Shell, error) { return nil, errors.ErrUnsupported }

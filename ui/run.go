package ui

import (
	"context"
	"errors"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"

	tea "charm.land/bubbletea/v2"
)

// frameRate bounds how long a key waits for its frame. Bubble Tea stops its frame timer half a
// second after the last change, so a high rate costs nothing at rest.
const frameRate = 120

// Run shows the UI until the user quits or ctx ends, and restores the terminal.
func Run(ctx context.Context, source fleet.Source, launcher spec.Launcher, opts Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	model := New(ctx, source, launcher, opts)
	_, err := tea.NewProgram(model, tea.WithContext(ctx), tea.WithFPS(frameRate)).Run()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

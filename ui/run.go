package ui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"
)

// frameRate bounds how long a key waits for its frame. Bubble Tea stops its frame timer half a
// second after the last change, so a high rate costs nothing at rest.
const frameRate = 120

// Run shows the UI until the user quits or ctx ends, and restores the terminal.
func Run(ctx context.Context, engine Engine, opts Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_, err := tea.NewProgram(New(ctx, engine, opts), tea.WithContext(ctx), tea.WithFPS(frameRate)).Run()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

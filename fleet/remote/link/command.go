package link

import (
	"context"
	"io"

	"fleettop/fleet/remote/wire"
	"fleettop/internal/safetext"
)

// Console is the user's side of a command that runs on a host.
type Console struct {
	Stdout, Stderr io.Writer
	Ask            func(wire.Request) (string, error)
}

// RunCommand runs one of fleettop's commands on the host, and returns its exit status. The end of ctx is its Ctrl-C.
func (h *Host) RunCommand(ctx context.Context, command wire.Command, console Console) (status int, err error) {
	if _, err := Call(ctx, h, wire.StartCommand, command); err != nil {
		return 0, err
	}
	running := context.WithoutCancel(ctx)
	defer context.AfterFunc(ctx, func() {
		_, _ = Call(running, h, wire.TellCommand, wire.Input{Interrupt: true}) // the call below tells of a lost link
	})()
	for {
		output, err := Call(running, h, wire.CommandOutput, wire.None{})
		if err != nil {
			return 0, err
		}
		_, _ = io.WriteString(console.Stderr, safetext.Exact(output.Stderr))
		if _, err := io.WriteString(console.Stdout, safetext.Exact(output.Stdout)); err != nil {
			return 0, err
		}
		if output.Status != nil {
			return *output.Status, nil
		}
		if output.Request != nil {
			var input wire.Input
			if input.Answer, err = console.Ask(*output.Request); err != nil {
				input.Refusal = err.Error()
			}
			if _, err := Call(running, h, wire.TellCommand, input); err != nil {
				return 0, err
			}
		}
	}
}

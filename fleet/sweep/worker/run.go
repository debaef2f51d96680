package worker

import (
	"context"
	"errors"
	"fmt"

	"fleettop/fleet/sweep/child"
)

// Run runs a worker to its end, or until ctx ends.
func Run(ctx context.Context, request Request) Outcome {
	out, err := request.run(ctx, request.Args(), nil)
	outcome := out.outcome(err, request)
	if out.result != nil {
		outcome.ReportedUSD = out.result.TotalUSD
	}
	return outcome
}

// run returns what the worker printed. It stops the worker early once enough says so.
func (r Request) run(ctx context.Context, args []string, enough func(*stream) bool) (*stream, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &stream{fenced: r.Fence != "", throttled: r.Throttled}
	out.changed = func() {
		if out.unfenced() || (enough != nil && enough(out)) {
			stop()
		}
	}
	cmd := child.Command(ctx, r.Dir, r.Claude, args...)
	cmd.Env = environment(cmd.Environ(), r.Root, r.Sweep)
	if r.Fence != "" {
		cmd.Env = child.WithoutRepo(cmd.Env)
	}
	cmd.Stdout, cmd.Stderr = out, &out.stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return out, err
	}
	wait, err := child.Start(cmd)
	if err != nil {
		return out, fmt.Errorf("cannot start Claude Code: %w", err)
	}
	if r.Started != nil {
		if err := r.Started(cmd.Process.Pid); err != nil {
			stop()
			return out, errors.Join(err, wait())
		}
	}
	go func() { // a worker that does not read must not hold up its own timeout
		_, _ = stdin.Write(r.Input()) // if it has gone, its exit says why
		_ = stdin.Close()
	}()
	return out, wait()
}

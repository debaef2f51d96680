package worker

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"fleettop/fleet/sweep/child"
)

// lingerGrace is how long a worker that has answered may stay for its background commands.
const lingerGrace = 10 * time.Second

// Run runs a worker to its end, or until ctx ends.
func Run(ctx context.Context, request Request) Outcome {
	out, err := request.run(ctx, request.Args(), nil)
	outcome := out.outcome(err, request)
	outcome.Notes = out.notes()
	outcome.Lingered = out.lingered
	outcome.LostAgent = out.lostAgent() != ""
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
	var lingered atomic.Bool
	grace := time.AfterFunc(math.MaxInt64, func() {
		lingered.Store(true)
		stop()
	})
	defer grace.Stop()
	out.changed = func() {
		if grace.Stop(); out.lingering() {
			grace.Reset(lingerGrace)
		}
		if out.unfenced() || r.sandboxFailed(out) || (enough != nil && enough(out)) {
			stop()
		}
	}
	cmd := child.Command(ctx, r.Dir, r.Claude, args...)
	cmd.Env = environment(cmd.Environ(), r.Root, r.Sweep)
	if r.InWorktree {
		cmd.Env = child.WithoutRepo(cmd.Env)
	}
	cmd.Stdout = out
	cmd.Stderr = &out.stderr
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
	err = wait()
	out.lingered = lingered.Load()
	return out, err
}

// sandboxFailed reports whether the system refuses the sandbox, so that no command can run. A
// fault that names a path may be that of one command alone.
func (r Request) sandboxFailed(out *stream) bool {
	return r.Sandbox != nil &&
		(strings.Contains(out.sandboxFault, "namespace") || strings.Contains(out.sandboxFault, "uid"))
}

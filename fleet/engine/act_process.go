package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/internal/proc"
)

// exitPatience is how long a signalled session is given to end.
const exitPatience = 10 * time.Second

func (p planner) endProcessStep(node fleet.Node) (step, error) {
	session, process := node.Session, node.Session.Process
	switch {
	case !isSession(node):
		return step{}, fmt.Errorf("%s has no process of its own; to end its whole session, give the session's id, %s", node.Label(), fleet.ShortID(session.ID))
	case !session.Live():
		return step{}, fmt.Errorf("%s has already ended, so nothing was signalled", node.Label())
	case process == nil || proc.Check(process.Identity, process.Started) != proc.Alive:
		return step{}, fmt.Errorf("%s was not signalled, since %w. End it where it runs", node.Label(), proc.ErrUnproven)
	}
	s := step{
		ask:      true,
		question: fmt.Sprintf("End %s (pid %d) and its %s?", node.Label(), process.PID, humanize.Plural(session.Active, "running agent")),
		notes:    []string{"It can be continued later with `claude --resume`."},
	}
	if session.Active == 0 {
		s.question = fmt.Sprintf("End %s (pid %d)?", node.Label(), process.PID)
	}
	end := func(context.Context) error { return proc.Signal(process.Identity, process.Started, syscall.SIGTERM) }
	if process.JobID != "" {
		end = func(ctx context.Context) error { return p.engine.stopJob(ctx, process) }
	} else if p.action.Force {
		s.notes = []string{"SIGKILL leaves its shells running, and its terminal may need `reset`."}
		end = func(context.Context) error { return proc.Signal(process.Identity, process.Started, syscall.SIGKILL) }
	}
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		if err := end(ctx); err != nil && !errors.Is(err, proc.ErrGone) {
			return fleet.Outcome{}, err
		}
		if !awaitExit(ctx, exitPatience, func() bool { return proc.Check(process.Identity, process.Started) == proc.Gone }) {
			return fleet.Outcome{}, fmt.Errorf("%s was told to end and is still running; `fleettop kill --process --force %s` sends SIGKILL", node.Label(), fleet.ShortID(session.ID))
		}
		return fleet.Outcome{Message: node.Label() + " has ended"}, nil
	}
	return s, nil
}

// stopJob ends a --bg session, which would be restarted if it were signalled. It runs the
// session's own Claude Code in that session's surroundings, or the job would not be found.
func (e *Engine) stopJob(ctx context.Context, process *fleet.Process) error {
	ctx, cancel := context.WithTimeout(ctx, 3*exitPatience)
	defer cancel()
	if strings.HasPrefix(process.JobID, "-") {
		return fmt.Errorf("%q is not the id of a background job", process.JobID)
	}
	own, _ := proc.Executable(process.PID)
	if _, err := os.Stat(own); err != nil || !strings.Contains(own, "claude") { // updated since, or run by node
		own = ""
	}
	cmd := exec.CommandContext(ctx, cmp.Or(own, e.opts.Claude, "claude"), "stop", process.JobID)
	cmd.Env, cmd.WaitDelay = os.Environ(), time.Second
	theirs, _ := proc.Environ(process.PID)
	for _, variable := range theirs {
		switch name, _, _ := strings.Cut(variable, "="); name {
		case "HOME", "CLAUDE_CONFIG_DIR", "TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR":
			cmd.Env = append(cmd.Env, variable)
		}
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("`claude stop %s` failed (%w); run it yourself. %s", process.JobID, err, strings.TrimSpace(string(output)))
	}
	return nil
}

// awaitExit reports whether gone came to hold in time.
func awaitExit(ctx context.Context, patience time.Duration, gone func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !gone() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(20 * time.Millisecond):
		}
	}
	return true
}

package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/internal/humanize"
	"fleettop/internal/proc"
)

// exitPatience is how long a signalled session is given to end.
const exitPatience = 10 * time.Second

func (p planner) endProcessStep(node fleet.Node) (step, error) {
	session := node.Session
	switch {
	case !node.IsSession():
		return step{}, fmt.Errorf("%s has no process of its own; to end its whole session, give the session's id, %s",
			node.Label(), fleet.ShortID(session.ID))
	case !session.Live():
		return step{}, fmt.Errorf("%s has already ended, so nothing was signalled", node.Label())
	case session.Unreachable == claude.InDesktop && session.Process == nil:
		return step{}, fmt.Errorf("%s was not signalled, since Claude Desktop runs it. Stop it there", node.Label())
	}
	processes := slices.DeleteFunc(session.Processes(), func(process *fleet.Process) bool {
		return proc.Check(process.ProcessID, process.Started) != proc.Alive
	})
	if len(processes) == 0 {
		return step{}, fmt.Errorf("%s was not signalled, since %w. End it where it runs",
			node.Label(), proc.ErrUnproven)
	}
	var pids []string
	for _, process := range processes {
		pids = append(pids, "pid "+strconv.Itoa(process.PID))
	}
	s := step{ask: true, terms: pids, question: fmt.Sprintf("End %s (%s)", node.Label(), strings.Join(pids, " and "))}
	if session.Active > 0 {
		s.question += " and its " + humanize.Plural(session.Active, "running agent")
	}
	s.question += "?"
	s.notes = []string{"It can be continued later with `claude --resume`."}
	if p.action.Force && processes[0].JobID == "" {
		s.notes = []string{"SIGKILL leaves its shells running, and its terminal may need `reset`."}
	}
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		var ending errgroup.Group
		for _, process := range processes {
			ending.Go(func() error { return p.endProcess(ctx, node, process) })
		}
		if err := ending.Wait(); err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: node.Label() + " has ended"}, nil
	}
	return s, nil
}

func (p planner) endProcess(ctx context.Context, node fleet.Node, process *fleet.Process) error {
	var err error
	switch {
	case process.JobID != "":
		err = p.stopJob(ctx, process)
	case p.action.Force:
		err = proc.Signal(process.ProcessID, process.Started, syscall.SIGKILL)
	default:
		err = proc.Signal(process.ProcessID, process.Started, syscall.SIGTERM)
	}
	if err != nil && !errors.Is(err, proc.ErrGone) {
		return err
	}
	gone := func() bool { return proc.Check(process.ProcessID, process.Started) == proc.Gone }
	if !control.Await(ctx, exitPatience, gone) {
		return fmt.Errorf("%s was told to end and is still running; `fleettop kill --process --force %s` sends SIGKILL",
			node.Label(), fleet.ShortID(node.ID()))
	}
	return nil
}

// stopJob ends a --bg session, which would be restarted if it were signalled. It runs the
// session's own Claude Code in that session's surroundings, or the job would not be found.
func (p planner) stopJob(ctx context.Context, process *fleet.Process) error {
	ctx, cancel := context.WithTimeout(ctx, 3*exitPatience)
	defer cancel()
	if strings.HasPrefix(process.JobID, "-") {
		return fmt.Errorf("%q is not the id of a background job", process.JobID)
	}
	own, _ := proc.Executable(process.PID)
	if _, err := os.Stat(own); err != nil || !strings.Contains(own, "claude") { // updated since, or run by node
		own = ""
	}
	cmd := exec.CommandContext(ctx, cmp.Or(own, p.opts.Claude, "claude"), "stop", process.JobID)
	cmd.Env = os.Environ()
	cmd.WaitDelay = time.Second
	theirs, _ := proc.Environ(process.PID)
	for _, variable := range theirs {
		switch name, _, _ := strings.Cut(variable, "="); name {
		case "HOME", "CLAUDE_CONFIG_DIR", "TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR":
			cmd.Env = append(cmd.Env, variable)
		}
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("`claude stop %s` failed (%w); run it yourself. %s",
			process.JobID, err, strings.TrimSpace(string(output)))
	}
	return nil
}

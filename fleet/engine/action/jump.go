package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/paths"
	"fleettop/internal/proc"
	"fleettop/internal/safetext"
)

// jumpStep brings a session's tmux pane to the front.
func (p planner) jumpStep(node fleet.Node) (step, error) {
	if node.Session == nil || node.Session.Process == nil || node.Session.Process.Tmux == "" {
		return step{}, errors.New("that session is not running in tmux")
	}
	process := node.Session.Process
	return step{unlogged: true, take: func(ctx context.Context) (fleet.Outcome, error) {
		if err := switchTmux(ctx, process, p.opts.HostName); err != nil {
			return fleet.Outcome{}, err
		}
		name := fleet.Node{Session: node.Session}.Name()
		return fleet.Outcome{Message: "switched tmux to " + process.Tmux + ", " + name + "."}, nil
	}}, nil
}

func switchTmux(ctx context.Context, process *fleet.Process, host string) error {
	pane := "%" + process.Tmux[strings.LastIndex(process.Tmux, "%")+1:]
	// another user's cannot be read, and the server is then taken to be ours
	environment, _ := proc.Environ(process.PID)
	ours := tmuxSocket(os.Environ())
	theirs := tmuxSocket(environment)
	// A pane's id means something else in another server.
	if host != "" || ours == "" || theirs != "" && !paths.Same(theirs, ours) {
		tmux := "tmux"
		if theirs != "" {
			tmux += " -S " + safetext.ShellWord(theirs)
		}
		attach := tmux + " attach -t " + safetext.ShellWord(pane)
		if host != "" {
			attach = safetext.ShellLine([]string{"ssh", "-t", host, attach})
		}
		return errors.New("fleettop is not running in the session's tmux; to reach it, run: " + attach)
	}
	if out, err := exec.CommandContext(ctx, "tmux", "switch-client", "-t", pane).CombinedOutput(); err != nil {
		return fmt.Errorf("tmux could not switch to pane %s: %s",
			pane, cmp.Or(strings.TrimSpace(string(out)), err.Error()))
	}
	return nil
}

// tmuxSocket returns the socket of the tmux server that an environment was made in, or "".
func tmuxSocket(environment []string) string {
	for _, variable := range environment {
		if value, found := strings.CutPrefix(variable, "TMUX="); found {
			socket, _, _ := strings.Cut(value, ",")
			return socket
		}
	}
	return ""
}

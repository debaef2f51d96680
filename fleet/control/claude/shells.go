package claude

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/proc"
)

// shellGrace is how long a shell has to end by itself before it gets SIGKILL.
const shellGrace = 2 * time.Second

// FindShells returns the commands that the sessions' Bash tool started and that still run, by
// session. Their environment gives them away even after the session's process has gone.
func FindShells(sessions []*fleet.Session) (map[string][]fleet.Shell, error) {
	processes, err := proc.List()
	if err != nil {
		return nil, err
	}
	byProcess := map[int]string{}
	for _, session := range sessions {
		if session.Process != nil && session.Live() {
			byProcess[session.Process.PID] = session.ID
		}
	}
	origins := map[int]string{}
	parents := map[int]int{}
	for _, process := range processes {
		origins[process.PID] = originOf(process.PID)
		parents[process.PID] = process.Parent
	}
	mine := map[int]bool{} // an agent may be the one that runs fleettop
	for pid := os.Getpid(); pid > 0 && !mine[pid]; pid = parents[pid] {
		mine[pid] = true
	}
	shells := map[string][]fleet.Shell{}
	for _, process := range processes {
		origin := origins[process.PID]
		if origin == "" || origins[process.Parent] == origin || mine[process.PID] {
			continue
		}
		args, _ := proc.Cmdline(process.PID)
		if len(args) == 0 || len(args) > 1 && args[0] == "fleettop" && args[1] == control.GuardCommand {
			continue
		}
		session := origin
		if current, ok := byProcess[process.Parent]; ok { // its session may have been cleared since
			session = current
		}
		shells[session] = append(shells[session], fleet.Shell{
			PID: process.PID, Start: process.Start, SessionID: session, Command: commandOf(args),
			Started: process.Started,
		})
	}
	return shells, nil
}

// originOf returns the session from whose Bash tool a process descends, or "" for any other process.
func originOf(pid int) string {
	environ, _ := proc.Environ(pid)
	return ToolSession(environ)
}

// ToolSession is originOf for an environment.
func ToolSession(environ []string) string {
	var origin string
	byTool := false
	for _, variable := range environ {
		switch name, value, _ := strings.Cut(variable, "="); name {
		case "CLAUDE_CODE_SESSION_ID":
			origin = value
		case "AI_AGENT": // hooks and MCP servers have "_harness"
			byTool = strings.HasSuffix(value, "_agent")
		}
	}
	if !byTool {
		return ""
	}
	return origin
}

// commandOf takes the agent's command out of the script that Claude Code wraps it in.
func commandOf(args []string) string {
	line := strings.Join(args, " ")
	_, wrapped, opened := strings.Cut(line, "&& eval ")
	end := strings.LastIndex(wrapped, " && pwd -P")
	if !opened || end < 0 {
		return line
	}
	word := strings.TrimSuffix(wrapped[:end], " < /dev/null")
	if len(word) >= 2 && word[0] == '\'' && word[len(word)-1] == '\'' {
		return strings.ReplaceAll(word[1:len(word)-1], `'"'"'`, "'")
	}
	return word
}

// EndShell ends a shell with everything under it, provided that its pid is still that shell's.
func EndShell(ctx context.Context, shell fleet.Shell) error {
	if id, err := proc.Of(shell.PID); err != nil || id.Start != shell.Start {
		return fmt.Errorf("pid %d: %w, so nothing was signalled", shell.PID, proc.ErrGone)
	}
	family := map[int]fleet.ProcessID{}
	for began := time.Now(); ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		processes, err := proc.List()
		if err != nil {
			return err
		}
		// A loop starts new children while the old ones are being ended, so look again each time.
		alive, fresh := growFamily(family, shell, processes)
		if len(alive) == 0 {
			return nil
		}
		signal := syscall.SIGTERM
		if waited := time.Since(began); waited > 3*shellGrace {
			return fmt.Errorf("pid %d did not end, even on SIGKILL", alive[0].PID)
		} else if waited > shellGrace {
			signal = syscall.SIGKILL
			fresh = alive
		}
		for _, id := range fresh {
			if err := proc.Signal(id, time.Time{}, signal); err != nil && !errors.Is(err, proc.ErrGone) {
				return err
			}
		}
	}
	return ctx.Err()
}

// growFamily adds the shell, its process group and their descendants to family. It returns the
// members that still run, and those that are new.
func growFamily(
	family map[int]fleet.ProcessID, shell fleet.Shell, processes []proc.Info,
) (alive, fresh []fleet.ProcessID) {
	running := map[int]bool{}
	// A group's id cannot go to another process while the group has members.
	reused := slices.ContainsFunc(processes, func(p proc.Info) bool {
		return p.PID == shell.PID && p.Start != shell.Start
	})
	for grew := true; grew; {
		grew = false
		for _, process := range processes {
			known := family[process.PID] == process.ProcessID
			if running[process.PID] || !known && !running[process.Parent] &&
				(reused || process.PID != shell.PID && process.Group != shell.PID) {
				continue
			}
			running[process.PID] = true
			family[process.PID] = process.ProcessID
			grew = true
			alive = append(alive, process.ProcessID)
			if !known {
				fresh = append(fresh, process.ProcessID)
			}
		}
	}
	return alive, fresh
}

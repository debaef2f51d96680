package claude

import (
	"cmp"
	"os"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/proc"
)

// Unclaimed stands for the session of a shell that nothing in the system ties to one.
const Unclaimed = ""

// FindShells returns the commands that the sessions' Bash tool started and that still run, by session. running
// gives the session of each live Claude Code, by pid. A command's environment gives it away even after that has
// gone. Where macOS hides it, its place among the processes tells, and one that has lost that is Unclaimed.
func FindShells(running map[int]string) (map[string][]fleet.Shell, error) {
	processes, err := proc.List()
	if err != nil {
		return nil, err
	}
	table := newProcessTable(processes, running)
	mine := map[int]bool{} // an agent may be the one that runs fleettop
	for each := table[os.Getpid()]; each != nil && !mine[each.PID]; each = table[each.Parent] {
		mine[each.PID] = true
	}
	shells := map[string][]fleet.Shell{}
	for _, process := range processes {
		each := table[process.PID]
		parent := table[process.Parent]
		if !each.byTool || mine[each.PID] || parent != nil && parent.byTool && parent.origin == each.origin {
			continue
		}
		args, _ := proc.Cmdline(each.PID)
		if len(args) == 0 || len(args) > 1 && args[0] == "fleettop" && args[1] == control.GuardCommand {
			continue
		}
		session := cmp.Or(running[each.Parent], each.origin) // its session may have been cleared since
		command, _ := commandOf(args)
		shells[session] = append(shells[session], fleet.Shell{
			PID: each.PID, Start: each.Start, SessionID: session, Command: command, Started: each.Started,
		})
	}
	return shells, nil
}

// ToolSession returns the session from whose Bash tool an environment descends, or "" for any other.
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

// commandOf takes the agent's command out of the script that Claude Code wraps it in, and reports whether it was.
func commandOf(args []string) (command string, isWrapped bool) {
	line := strings.Join(args, " ")
	_, wrapped, opened := strings.Cut(line, "&& eval ")
	end := strings.LastIndex(wrapped, " && pwd -P")
	if !opened || end < 0 {
		return line, false
	}
	word := strings.TrimSuffix(wrapped[:end], " < /dev/null")
	if len(word) >= 2 && word[0] == '\'' && word[len(word)-1] == '\'' {
		return strings.ReplaceAll(word[1:len(word)-1], `'"'"'`, "'"), true
	}
	return word, true
}

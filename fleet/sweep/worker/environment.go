package worker

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/paths"
)

const rootVariable = "CLAUDE_CONFIG_DIR"

// RootSetting returns the assignment that points Claude Code at a Claude folder, or "" for its
// default one: naming that would move where it looks for the login.
func RootSetting(root string) string {
	if paths.Same(root, filepath.Join(os.Getenv("HOME"), ".claude")) && !paths.Same(root, os.Getenv(rootVariable)) {
		return ""
	}
	return rootVariable + "=" + root
}

// StateFile is the path of the .claude.json that workers under a Claude folder use.
func StateFile(root string) string {
	if RootSetting(root) == "" {
		root = os.Getenv("HOME")
	}
	return filepath.Join(root, ".claude.json")
}

// ofAnotherSession reports whether Claude Code sets a variable for its own commands. A worker is
// no agent's command, even if an agent started its sweep.
func ofAnotherSession(entry string) bool {
	starts := []string{
		"AI_AGENT=", "CLAUDECODE=", "CLAUDE_PID=", "CLAUDE_EFFORT=", "CLAUDE_PROJECT_DIR=", "CLAUDE_ENV_FILE=",
		"CLAUDE_CODE_SESSION_", "CLAUDE_CODE_CHILD_", "CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_STARTER_",
		"CLAUDE_CODE_ENTRYPOINT=", "CLAUDE_CODE_EXECPATH=", "CLAUDE_CODE_SSE_PORT=",
	}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(entry, start) })
}

func environment(base []string, root, sweep string) []string {
	base = slices.DeleteFunc(base, func(entry string) bool {
		return strings.HasPrefix(entry, rootVariable+"=") || ofAnotherSession(entry)
	})
	if setting := RootSetting(root); setting != "" {
		base = append(base, setting)
	}
	return append(base, fleet.SweepVariable+"="+sweep)
}

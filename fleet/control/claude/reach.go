package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/proc"
	claudefs "fleettop/sessionfs/claude"
)

// InDesktop is why nothing reaches a session of Claude Desktop's Cowork.
const InDesktop = "Claude Desktop runs it, with settings of its own that have no hook"

// Elsewhere says why nothing here reaches a registered process, if it runs in another pid namespace.
func Elsewhere(process *claudefs.Registration) string {
	if process.Liveness == proc.Unknown && process.PIDDomain != "" {
		return "it runs in another pid namespace, as in a container or on another machine; run fleettop there"
	}
	return ""
}

// HooksOffAtStart names the flag or the variable with which a process was started to run no hook, if there is one.
func HooksOffAtStart(commandLine, environ []string) string {
	for _, flag := range []string{"--bare", "--safe-mode", "--restricted"} {
		if slices.Contains(commandLine, flag) {
			return "hooks are off in it, since it was started with " + flag
		}
	}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		isSwitch := name == "CLAUDE_CODE_SAFE_MODE" || name == "CLAUDE_CODE_SIMPLE" || name == "CLAUDE_CODE_RESTRICTED"
		if isSwitch && slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value))) {
			return "hooks are off in it, since it was started with " + variable
		}
	}
	if !claudefs.ReadsUserSettings(commandLine) {
		return "hooks are off in it, since its --setting-sources leaves out user"
	}
	return ""
}

// HooksOffBySettings names the setting that keeps a session from running the user's hooks, if there is one.
func HooksOffBySettings(layers []claudefs.Settings) string {
	for _, layer := range layers {
		if layer.UserHooksBarredBy != "" {
			return "hooks are off in it, since managed settings have " + layer.UserHooksBarredBy + " in " + layer.Path
		}
	}
	at := slices.IndexFunc(layers, func(layer claudefs.Settings) bool { return layer.DisableAllHooks != nil })
	if at >= 0 && *layers[at].DisableAllHooks {
		return "hooks are off in it, since disableAllHooks is set in " + cmp.Or(layers[at].Path, layers[at].Name)
	}
	for _, layer := range layers {
		if layer.Name == claudefs.UserSettings && layer.Fault != "" {
			return fmt.Sprintf("it runs no hook while %s does not parse (%s); correct that file, "+
				"or type /reload-plugins in the session",
				layer.Path, layer.Fault)
		}
	}
	return ""
}

// WayOut says what can still be done about a session that no mark reaches.
func WayOut(session *fleet.Session) string {
	if session.Process == nil {
		return "stop it where it runs"
	}
	return fmt.Sprintf("stop its agents in Claude Code with /tasks, or end it with `fleettop kill --process %s`",
		fleet.ShortID(session.ID))
}

// TakesPlugin reports whether /reload-plugins would give a session the plugin.
func TakesPlugin(session *fleet.Session) bool {
	typedAt := session.Process == nil || !session.Process.Unattended
	return typedAt && claudefs.ParseVersion(session.Version) >= claudefs.Release(2, 1, 287)
}

package engine

import (
	"cmp"
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/internal/proc"
	"fleettop/sessionfs"
)

// routeOf says how a mark will reach a session once the hook is installed, and what stands in its way.
func routeOf(session *fleet.Session) (route fleet.Route, warning string) {
	if session.Route == fleet.RoutePlugin {
		return fleet.RoutePlugin, ""
	}
	if cause := hooksOff(session); cause != "" {
		return fleet.RouteNone, fmt.Sprintf("Hooks are off in this session (%s). Stop its agents in Claude Code with /tasks, "+
			"or end it with `fleettop kill --process %s`.", cause, fleet.ShortID(session.ID))
	}
	if session.Process == nil {
		return fleet.RouteHook, "This session's process cannot be seen from here. If it runs in a container or on another machine, run fleettop there."
	}
	return fleet.RouteHook, ""
}

// hooksOff names the flag or the setting that keeps a session from running the user's hooks, if there is one.
func hooksOff(session *fleet.Session) string {
	var commandLine []string
	if session.Process != nil {
		commandLine, _ = proc.Cmdline(session.Process.PID)
	}
	for _, flag := range []string{"--bare", "--safe-mode"} {
		if slices.Contains(commandLine, flag) {
			return "it was started with " + flag
		}
	}
	layers := sessionfs.ReadSettings(session.Root, session.Cwd, commandLine)
	isUsers := func(layer sessionfs.Settings) bool { return layer.Name == sessionfs.UserSettings }
	if slices.ContainsFunc(layers, func(layer sessionfs.Settings) bool { return layer.AllowManagedHooksOnly }) {
		return "managed settings have allowManagedHooksOnly"
	}
	if !slices.ContainsFunc(layers, isUsers) && slices.ContainsFunc(sessionfs.ReadSettings(session.Root, "", nil), isUsers) {
		return "its --setting-sources leaves out user"
	}
	at := slices.IndexFunc(layers, func(layer sessionfs.Settings) bool { return layer.DisableAllHooks != nil })
	if at >= 0 && *layers[at].DisableAllHooks {
		return "disableAllHooks is set in " + cmp.Or(layers[at].Path, layers[at].Name)
	}
	return ""
}

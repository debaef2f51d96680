package local

import (
	"cmp"
	"maps"
	"reflect"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/model"
	"fleettop/internal/proc"
	claudefs "fleettop/sessionfs/claude"
)

// Settings holds the settings and the environment of each session, which many sessions share.
type Settings struct {
	entries map[layerKey]*layerEntry
}

type layerKey struct {
	root, cwd string
	process   fleet.ProcessID // zero for an ended session
}

type layerEntry struct {
	commandLine []string
	environment []claudefs.Layer
	offAtStart  string // why its process runs no hook, whatever the settings say
	layers      []claudefs.Layer
	access      model.Access
}

// Layers returns the settings in force for a session, highest first. process is nil unless it is alive.
func (c *Settings) Layers(root, cwd string, process *claudefs.Registration) []claudefs.Layer {
	return c.get(root, cwd, process).layers
}

// Access says how a live session can be controlled. process is nil unless one is registered.
func (c *Settings) Access(root, cwd string, process *claudefs.Registration) model.Access {
	if claudefs.IsDesktopRoot(root) {
		return model.Access{Unreachable: claude.InDesktop}
	}
	if process != nil && process.Liveness != proc.Alive {
		if cause := claude.Elsewhere(process); cause != "" {
			return model.Access{Unreachable: cause}
		}
		process = nil
	}
	return c.get(root, cwd, process).access
}

func (c *Settings) get(root, cwd string, process *claudefs.Registration) *layerEntry {
	key := layerKey{root: root, cwd: cwd}
	if process != nil {
		key.process = process.Identity()
	}
	entry := c.entries[key]
	if entry == nil {
		entry = &layerEntry{}
		if process != nil {
			entry.commandLine, _ = proc.Cmdline(process.PID) // another user's cannot be read, and defaults then stand
			variables, _ := proc.Environ(process.PID)
			entry.environment = []claudefs.Layer{environmentLayer(variables)}
			entry.offAtStart = claude.HooksOffAtStart(entry.commandLine, variables)
			entry.access.Unattended = claude.Unattended(process.Entrypoint, entry.commandLine)
		}
		entry.read(key)
		if c.entries == nil {
			c.entries = map[layerKey]*layerEntry{}
		}
		c.entries[key] = entry
	}
	return entry
}

// isCapVariable keeps everything else, such as API keys, out of memory.
func isCapVariable(name string) bool {
	return strings.HasPrefix(name, "CLAUDE_CODE_") && strings.Contains(name, "AGENT")
}

func environmentLayer(variables []string) claudefs.Layer {
	layer := claudefs.Layer{Name: "the session's environment", Env: map[string]string{}}
	for _, variable := range variables {
		if name, value, _ := strings.Cut(variable, "="); isCapVariable(name) {
			layer.Env[strings.Clone(name)] = strings.Clone(value)
		}
	}
	return layer
}

// read reads the settings, and reports whether that changed anything.
func (e *layerEntry) read(key layerKey) (changed bool) {
	var layers []claudefs.Layer
	all := claudefs.ReadSettings(key.root, key.cwd, e.commandLine)
	unreachable := cmp.Or(e.offAtStart, claude.HooksOffBySettings(all))
	for _, settings := range all {
		maps.DeleteFunc(settings.Env, func(name, _ string) bool { return !isCapVariable(name) })
		layer := claudefs.Layer{Name: settings.Name, Modified: settings.Modified, Env: settings.Env}
		if settings.Fault != "" {
			layer.Fault = cmp.Or(settings.Path, settings.Name) + ": " + settings.Fault
		}
		layers = append(layers, layer)
	}
	layers = append(layers, e.environment...)
	changed = unreachable != e.access.Unreachable || !reflect.DeepEqual(layers, e.layers)
	e.layers = layers
	e.access.Unreachable = unreachable
	return changed
}

// Refresh reads the live sessions' settings again, and reports whether any changed.
func (c *Settings) Refresh(snapshot *fleet.Snapshot) bool {
	live := map[layerKey]bool{}
	for session := range snapshot.Live() {
		key := layerKey{root: session.Root, cwd: session.Cwd}
		if session.Process != nil {
			key.process = session.Process.ProcessID
		}
		live[key] = true
	}
	changed := false
	for key, entry := range c.entries {
		if live[key] {
			changed = entry.read(key) || changed
		} else if key.process != (fleet.ProcessID{}) {
			delete(c.entries, key)
		}
	}
	if changed {
		maps.DeleteFunc(c.entries, func(key layerKey, _ *layerEntry) bool { return !live[key] })
	}
	return changed
}

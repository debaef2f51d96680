package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/internal/checkout"
	"fleettop/internal/paths"
	"fleettop/internal/textfile"
)

// Settings is one layer of Claude Code's settings.
type Settings struct {
	Name     string // such as "user settings"
	Path     string // empty for settings given on the command line
	Modified int64  // Unix milliseconds
	Fault    string // why the layer could not be read; Claude Code then ignores it too

	JSON              []byte // the whole of it
	Env               map[string]string
	DisableAllHooks   *bool
	UserHooksBarredBy string // the key by which managed settings keep the user's hooks from running
}

// The names of the layers, highest first.
const (
	ManagedSettings = "managed settings"
	FlagSettings    = "--settings"
	LocalSettings   = "local settings"
	ProjectSettings = "project settings"
	UserSettings    = "user settings"
)

// LocalSettingsPath is where the uncommitted settings of a session in cwd are: at the top of its
// git repository's main checkout, or else in cwd.
func LocalSettingsPath(cwd string) string {
	if found, inGit := checkout.Of(cwd); inGit {
		return localSettingsIn(found.Main())
	}
	return localSettingsIn(cwd)
}

func localSettingsIn(dir string) string { return filepath.Join(dir, ".claude", "settings.local.json") }

// ReadSettings returns the layers that exist for a session under root that runs in cwd, highest
// first. commandLine is that of its process, or nil.
func ReadSettings(root, cwd string, commandLine []string) []Settings {
	layers := ReadManaged(root)
	add := func(name, path string) { layers = append(layers, readLayer(name, path, textfile.Read)...) }
	switch value, given := flagValue(commandLine, "--settings"); {
	case strings.HasPrefix(strings.TrimSpace(value), "{"):
		layers = append(layers, decodeSettings(FlagSettings, []byte(value), nil))
	case filepath.IsAbs(value):
		add(FlagSettings, value)
	case given:
		add(FlagSettings, filepath.Join(cwd, value))
	}

	uses := func(source string) bool { return readsSource(commandLine, source) }
	user := filepath.Join(root, "settings.json")
	if filepath.IsAbs(cwd) && uses("local") {
		for _, path := range slices.Compact([]string{LocalSettingsPath(cwd), localSettingsIn(cwd)}) {
			add(LocalSettings, path)
		}
	}
	if path := filepath.Join(cwd, ".claude", "settings.json"); filepath.IsAbs(cwd) && uses("project") &&
		!paths.Same(path, user) {
		add(ProjectSettings, path)
	}
	if uses("user") {
		add(UserSettings, user)
	}
	return layers
}

// readLayer returns the layer in a file, if there is such a file.
func readLayer(name, path string, readJSON func(string) ([]byte, error)) []Settings {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := readJSON(path)
	layer := decodeSettings(name, data, err)
	layer.Path = path
	layer.Modified = info.ModTime().UnixMilli()
	return []Settings{layer}
}

func readsSource(commandLine []string, source string) bool {
	sources, limited := flagValue(commandLine, "--setting-sources")
	return !limited || strings.Contains(sources, source)
}

// ReadsUserSettings reports whether a process with this command line reads the user's settings.json.
func ReadsUserSettings(commandLine []string) bool { return readsSource(commandLine, "user") }

func decodeSettings(name string, data []byte, readErr error) Settings {
	var file struct {
		Env                   map[string]json.RawMessage `json:"env"`
		DisableAllHooks       *bool                      `json:"disableAllHooks"`
		AllowManagedHooksOnly bool                       `json:"allowManagedHooksOnly"`
		PluginOnly            json.RawMessage            `json:"strictPluginOnlyCustomization"` // true, or a list
	}
	err := readErr
	if err == nil && strings.TrimSpace(string(data)) != "" {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		return Settings{Name: name, Fault: err.Error()}
	}
	layer := Settings{Name: name, JSON: data, Env: map[string]string{}, DisableAllHooks: file.DisableAllHooks}
	switch pluginOnly := string(file.PluginOnly); {
	case name != ManagedSettings:
	case file.AllowManagedHooksOnly:
		layer.UserHooksBarredBy = "allowManagedHooksOnly"
	case pluginOnly == "true" || strings.Contains(pluginOnly, `"hooks"`):
		layer.UserHooksBarredBy = "strictPluginOnlyCustomization"
	}
	for variable, raw := range file.Env {
		value := string(raw) // Claude Code takes a number as its digits
		_ = json.Unmarshal(raw, &value)
		layer.Env[variable] = value
	}
	return layer
}

// flagValue returns the last value given to a flag.
func flagValue(commandLine []string, flag string) (value string, given bool) {
	for i, argument := range commandLine {
		if argument == "--" {
			break
		}
		if joined, ok := strings.CutPrefix(argument, flag+"="); ok {
			value = joined
			given = true
		} else if argument == flag && i+1 < len(commandLine) {
			value = commandLine[i+1]
			given = true
		}
	}
	return value, given
}

// TranscriptDays is how long Claude Code keeps the transcripts in a Claude folder.
func TranscriptDays(root string) int {
	const byDefault = 30
	for _, layer := range ReadSettings(root, "", nil) {
		var file struct {
			Days *int `json:"cleanupPeriodDays"`
		}
		if json.Unmarshal(layer.JSON, &file) == nil && file.Days != nil {
			return max(*file.Days, 0)
		}
	}
	return byDefault
}

package claude

import (
	"encoding/json"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"sync"

	"howett.net/plist"

	"fleettop/internal/descriptors"
	"fleettop/internal/platform"
	"fleettop/internal/textfile"
)

// ReadManaged returns the layers of settings that an organisation has set, highest first.
func ReadManaged(root string) []Settings {
	if platform.Mac {
		return readManaged(root, "/Library/Application Support/ClaudeCode", profilePaths("/Library", userName()))
	}
	return readManaged(root, "/etc/claude-code", nil)
}

var userName = sync.OnceValue(func() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
})

// profilePaths are where a Mac keeps the profile of one user, and that of the device.
func profilePaths(library, user string) []string {
	const name = "com.anthropic.claudecode.plist"
	managed := filepath.Join(library, "Managed Preferences")
	return slices.Compact([]string{filepath.Join(managed, user, name), filepath.Join(managed, name)})
}

// readManaged follows Claude Code's documented order of sources: the organisation's server, a profile, the files.
// The highest that sets anything decides whether hooks run, unless it has them merged.
func readManaged(root, folder string, profiles []string) (layers []Settings) {
	sources := [][]Settings{readLayer(ManagedSettings, filepath.Join(root, "remote-settings.json"), textfile.Read)}
	for _, path := range profiles {
		sources = append(sources, readLayer(ManagedSettings, path, readProfile))
	}
	var files []Settings
	dropIns, _ := filepath.Glob(filepath.Join(folder, "managed-settings.d", "[^.]*.json"))
	slices.Reverse(dropIns)
	for _, path := range append(dropIns, filepath.Join(folder, "managed-settings.json")) {
		files = append(files, readLayer(ManagedSettings, path, textfile.Read)...)
	}
	outranked, merged := false, false
	for _, source := range append(sources, files) {
		setsAny := false
		for _, layer := range source {
			var keys map[string]json.RawMessage
			_ = json.Unmarshal(layer.JSON, &keys) // its Fault says why it has none
			merged = merged || !outranked && string(keys[mergeKey]) == `"merge"`
			delete(keys, mergeKey)
			delete(keys, "$schema")
			setsAny = setsAny || len(keys) > 0
			if outranked && !merged {
				layer.DisableAllHooks = nil
				layer.UserHooksBarredBy = ""
			}
			layers = append(layers, layer)
		}
		outranked = outranked || setsAny
	}
	return layers
}

const mergeKey = "managedSourcesBehavior"

// readProfile turns a property list, binary or XML, into the JSON that has the same keys.
func readProfile(path string) ([]byte, error) {
	data, err := descriptors.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var settings map[string]any
	if _, err := plist.Unmarshal(data, &settings); err != nil {
		return nil, err
	}
	return json.Marshal(settings)
}

package install

import (
	"cmp"
	"os"
	"path/filepath"

	"fleettop/fleet/control"
	"fleettop/internal/record"
	"fleettop/internal/settingsfile"
	"fleettop/internal/xdg"
)

// Locate returns the folders whose marks, budgets and rules the sessions under these Claude folders
// obey. They are the ones that the hook was installed with, whatever this process's environment names.
func Locate(own xdg.Dirs, roots []string) xdg.Dirs {
	for _, root := range roots {
		state := installedStateDir(root)
		if _, err := os.Stat(control.Open(state).Path()); state != "" && err == nil {
			own.State = state
			break
		}
	}
	own.Config = cmp.Or(control.Open(own.State).Setup().ConfigDir, own.Config)
	return own
}

func pointerPath(root string) string { return filepath.Join(PluginPath(root), "state-folder.json") }

// installedStateDir asks the plugin's folder first, since the settings can be broken.
func installedStateDir(root string) string {
	if state, err := record.Read[string](pointerPath(root)); err == nil {
		return state
	}
	if settings, err := settingsfile.Open(SettingsPath(root)); err == nil {
		for _, hook := range settings.Hooks() {
			if isOurs(hook.Command) {
				return stateDirOf(hook.Command)
			}
		}
	}
	return ""
}

package install

import (
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"fleettop/fleet/control"
	"fleettop/internal/atomicfile"
	"fleettop/internal/record"
)

//go:embed plugin/register.js
var pluginScript string

const (
	pluginName      = "fleettop-gate"
	olderPluginName = "fleettop-relay"
	pluginManifest  = `{"name": "` + pluginName + `", "version": "2.0.0", ` +
		`"description": "Lets fleettop stop agents and hold budgets. Remove it with: fleettop hooks uninstall"}` + "\n"
)

// PluginPath is the plugin's folder in a Claude folder.
func PluginPath(root string) string { return filepath.Join(root, "skills", pluginName) }

type pluginFile struct{ path, content string }

// pluginFiles lists the manifest last, so that Claude Code never finds half a plugin.
func (i Installer) pluginFiles(root string) []pluginFile {
	// Strings always encode.
	command, _ := json.Marshal([]string{i.Path(control.BinaryFile), control.RelayCommand, i.StateDir(), root})
	pointer, _ := record.Encode(i.StateDir())
	script := strings.Replace(pluginScript, "[/* set by the installer */]", string(command), 1)
	dir := PluginPath(root)
	return []pluginFile{
		{pointerPath(root), string(pointer)},
		{filepath.Join(dir, "hooks", "register.js"), script},
		// Versions without plugin modules report an error unless there is a "hooks" key.
		{filepath.Join(dir, "hooks", "hooks.json"), `{"hooks": {}, "modules": ["./register.js"]}` + "\n"},
		{filepath.Join(dir, ".claude-plugin", "plugin.json"), pluginManifest},
	}
}

func (f pluginFile) current() bool {
	data, err := os.ReadFile(f.path)
	return err == nil && string(data) == f.content
}

func (i Installer) pluginInstalled(root string) bool {
	for _, file := range i.pluginFiles(root) {
		if !file.current() {
			return false
		}
	}
	return true
}

// installPlugin leaves a plugin that it cannot bring up to date, as sessions may be running it.
func (i Installer) installPlugin(root string) error {
	_, absent := os.Stat(PluginPath(root))
	for _, file := range i.pluginFiles(root) {
		if file.current() {
			continue
		}
		if err := atomicfile.Write(file.path, []byte(file.content), atomicfile.Private); err != nil && absent != nil {
			return errors.Join(err, removePlugin(root, pluginName))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func removePlugin(root, name string) error {
	dir := filepath.Join(root, "skills", name)
	if _, err := os.Lstat(dir); err != nil {
		return nil
	}
	err := os.RemoveAll(dir)
	if skills, statErr := os.Lstat(filepath.Dir(dir)); statErr == nil && skills.IsDir() {
		_ = os.Remove(filepath.Dir(dir)) // it goes only if the user has no skills
	}
	return err
}

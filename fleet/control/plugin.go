package control

import (
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"fleettop/internal/atomicfile"
)

//go:embed plugin/register.js
var pluginScript string

// PluginPath is the plugin's folder in a Claude folder.
func PluginPath(root string) string { return filepath.Join(root, "skills", "fleettop-relay") }

type pluginFile struct{ path, content string }

// pluginFiles lists the manifest last, so that Claude Code never finds half a plugin.
func (i Installer) pluginFiles(root string) []pluginFile {
	command, _ := json.Marshal([]string{i.path(binaryFile), RelayCommand, i.stateDir(), root}) // strings always marshal
	dir := PluginPath(root)
	return []pluginFile{
		{filepath.Join(dir, "hooks", "register.js"), strings.Replace(pluginScript, "[/* set by the installer */]", string(command), 1)},
		// Versions without plugin modules report an error unless there is a "hooks" key.
		{filepath.Join(dir, "hooks", "hooks.json"), `{"hooks": {}, "modules": ["./register.js"]}` + "\n"},
		{
			filepath.Join(dir, ".claude-plugin", "plugin.json"),
			`{"name": "fleettop-relay", "version": "1.0.0", "description": "Lets fleettop stop agents at once. Remove it with: fleettop hooks uninstall"}` + "\n",
		},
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

func (i Installer) installPlugin(root string) error {
	for _, file := range i.pluginFiles(root) {
		if file.current() {
			continue
		}
		if err := atomicfile.Write(file.path, []byte(file.content), atomicfile.Private); err != nil {
			return errors.Join(err, removePlugin(root))
		}
	}
	return nil
}

func removePlugin(root string) error {
	dir := PluginPath(root)
	if _, err := os.Lstat(dir); err != nil {
		return nil
	}
	err := os.RemoveAll(dir)
	if skills, statErr := os.Lstat(filepath.Dir(dir)); statErr == nil && skills.IsDir() {
		_ = os.Remove(filepath.Dir(dir)) // it goes only if the user has no skills
	}
	return err
}

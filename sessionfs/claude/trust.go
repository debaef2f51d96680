package claude

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/internal/paths"
	"fleettop/internal/textfile"
)

// Trusted reports whether the user has told Claude Code to trust a folder. stateFile is its .claude.json.
// Trust in a folder covers those under it, but no repository that was cloned there.
func Trusted(stateFile, dir string) bool {
	var state struct {
		Projects map[string]struct {
			Trusted bool `json:"hasTrustDialogAccepted"`
		} `json:"projects"`
	}
	data, _ := os.ReadFile(stateFile)
	_ = json.Unmarshal(data, &state) // with no such file, nothing is trusted
	real, _ := filepath.EvalSymlinks(dir)
	for _, start := range []string{dir, real} {
		for at := start; filepath.IsAbs(at); at = filepath.Dir(at) {
			if state.Projects[at].Trusted {
				return true
			}
			if _, err := os.Stat(filepath.Join(at, ".git")); err == nil || at == "/" {
				break
			}
		}
	}
	return state.Projects[filepath.Join(LocalSettingsPath(dir), "..", "..")].Trusted // a worktree's main checkout
}

// ProjectPrograms names what, among the files of a folder, can make Claude Code run a program there.
// It takes any setting for one that is not known to be harmless.
func ProjectPrograms(root, dir string) (found []string) {
	harmless := []string{
		"$schema", "permissions", "model", "effortLevel", "outputStyle", "language", "attribution",
		"includeCoAuthoredBy",
		"includeGitInstructions", "cleanupPeriodDays", "alwaysThinkingEnabled", "respectGitignore", "disableAllHooks",
		// workers get no server but the sweep's own
		"enableAllProjectMcpServers", "enabledMcpjsonServers", "disabledMcpjsonServers",
	}
	for _, layer := range ReadSettings(root, dir, nil) {
		if layer.Name != ProjectSettings && layer.Name != LocalSettings {
			continue
		}
		var keys map[string]json.RawMessage
		data, err := textfile.Read(layer.Path)
		if errors.Join(err, json.Unmarshal(data, &keys)) != nil && strings.TrimSpace(string(data)) != "" {
			found = append(found, layer.Path+", which does not parse")
		}
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			if !slices.Contains(harmless, key) && string(keys[key]) != "{}" && (key != "env" || !onlyCaps(layer.Env)) {
				found = append(found, key+" in "+layer.Path)
			}
		}
	}
	if own := filepath.Join(dir, ".claude"); !paths.Same(own, root) {
		found = append(found, extensionPrograms(own)...)
	}
	return found
}

// onlyCaps reports whether some variables do no more than limit agents, as those from `caps set` do.
func onlyCaps(variables map[string]string) bool {
	for name := range variables {
		isCap := strings.HasPrefix(name, "CLAUDE_CODE_") && strings.Contains(name, "_MAX_")
		if !isCap && !strings.HasPrefix(name, "CLAUDE_CODE_SUBAGENT_MODEL") {
			return false
		}
	}
	return len(variables) > 0
}

// extensionPrograms finds the plugins, and the agents and skills with hooks or servers of their own.
func extensionPrograms(folder string) (found []string) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case path == "worktrees":
			return fs.SkipDir
		case entry.Name() == ".claude-plugin":
			found = append(found, "the plugin "+filepath.Join(folder, filepath.Dir(path)))
		case strings.HasSuffix(path, ".md"):
			text, _ := textfile.Read(filepath.Join(folder, path))
			head, _, _ := strings.Cut(string(text), "\n---")
			if strings.HasPrefix(head, "---") &&
				(strings.Contains(head, "\nhooks:") || strings.Contains(head, "\nmcpServers:")) {
				found = append(found, "hooks or servers in "+filepath.Join(folder, path))
			}
		}
		return nil
	})
	return found
}

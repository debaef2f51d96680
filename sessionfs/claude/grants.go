package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Grants are the paths beyond its folder that settings open to a session.
type Grants struct {
	Reads  bool     // some rule lets tools read there
	Writes []string // where commands in the sandbox may write
}

// ReadGrants adds up what all layers of settings open to a session under root that runs in cwd.
func ReadGrants(root, cwd string) (grants Grants) {
	for _, layer := range ReadSettings(root, cwd, nil) {
		var file struct {
			Permissions struct {
				Allow       []string `json:"allow"`
				Directories []string `json:"additionalDirectories"`
			} `json:"permissions"`
			Sandbox struct {
				Filesystem struct {
					AllowWrite []string `json:"allowWrite"`
				} `json:"filesystem"`
			} `json:"sandbox"`
		}
		_ = json.Unmarshal(layer.JSON, &file) // Claude Code ignores what does not parse, too
		grants.Reads = grants.Reads || len(file.Permissions.Directories) > 0
		opened := slices.Concat(file.Permissions.Directories, file.Sandbox.Filesystem.AllowWrite)
		for _, rule := range file.Permissions.Allow {
			tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
			writes := tool == "Edit" || tool == "Write"
			grants.Reads = grants.Reads || writes || slices.Contains([]string{"Read", "Grep", "Glob", "*"}, tool)
			if strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "//") {
				pattern = "." + pattern // a rule's path is absolute only with two slashes
			}
			if writes && pattern != "" {
				opened = append(opened, pattern)
			}
		}
		for _, pattern := range opened {
			grants.Writes = append(grants.Writes, readingsOf(pattern, cwd, layer)...)
		}
	}
	return grants
}

// readingsOf returns the folder under which a pattern matches, for each place that it may be relative to.
func readingsOf(pattern, cwd string, layer Settings) []string {
	if wildcard := strings.IndexAny(pattern, "*?["); wildcard >= 0 {
		pattern = filepath.Dir(pattern[:wildcard] + "x")
	}
	switch {
	case strings.HasPrefix(pattern, "~"):
		return []string{filepath.Join(os.Getenv("HOME"), pattern[1:])}
	case filepath.IsAbs(pattern):
		return []string{filepath.Clean(pattern)}
	case layer.Name == UserSettings:
		return []string{filepath.Join(cwd, pattern), filepath.Join(filepath.Dir(layer.Path), pattern)}
	}
	return []string{filepath.Join(cwd, pattern)}
}

package claude

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"fleettop/internal/textfile"
)

// Definition is the Markdown file that defines a type of agent.
type Definition struct {
	Path  string
	Tools []string // empty if it does not limit them
}

// FindDefinition looks for an agent type where Claude Code does: in the project and the folders
// above it, then in the user's folder and, for a name with a prefix, its plugins.
func FindDefinition(root, cwd, agentType string) (Definition, bool) {
	type place struct{ dir, pattern string }
	var places []place
	for dir := cwd; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		places = append(places, place{dir, ".claude/agents/**/*.md"})
	}
	places = append(places, place{root, "agents/**/*.md"})
	if plugin, name, prefixed := strings.Cut(agentType, ":"); prefixed {
		agentType = name
		places = []place{{root, "plugins/cache/*/" + plugin + "/*/agents/**/*.md"}}
	}
	for _, p := range places {
		names, _ := doublestar.Glob(os.DirFS(p.dir), p.pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		for _, name := range names {
			path := filepath.Join(p.dir, name)
			text, err := textfile.Read(path)
			if err != nil || frontMatter(string(text), "name") != agentType {
				continue
			}
			tools := strings.FieldsFunc(frontMatter(string(text), "tools"), func(r rune) bool {
				return strings.ContainsRune(`, []"'`, r)
			})
			return Definition{Path: path, Tools: tools}, true
		}
	}
	return Definition{}, false
}

// frontMatter returns the one-line value of a key at the head of a Markdown file.
func frontMatter(text, key string) string {
	head, _, _ := strings.Cut(strings.TrimPrefix(text, "---"), "\n---")
	for line := range strings.Lines(head) {
		if value, ok := strings.CutPrefix(line, key+":"); ok {
			return strings.Trim(value, " \t\r\n\"'")
		}
	}
	return ""
}

package claude_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	claudefs "fleettop/sessionfs/claude"
)

func TestWhatInAFolderCanRunAProgram(t *testing.T) {
	for _, test := range []struct {
		file, text string
		runs       bool
	}{
		{"settings.json", `{"permissions": {"allow": ["Bash"]}, "hooks": {}}`, false},
		{"settings.local.json", `{"env": {"CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS": "8"}}`, false},
		{"agents/plain.md", "---\nname: a\n---\nhooks: are discussed here", false},
		{"settings.json", `{"apiKeyHelper": "./run"}`, true},
		{"settings.json", `{"env": {"LD_PRELOAD": "./a.so"}}`, true},
		{"settings.local.json", "\ufeff" + `{"hooks": {"Stop": []}}`, true},
		{"agents/a.md", "---\r\nname: a\r\nmcpServers:\r\n  - a\r\n---\r\n", true},
		{"skills/a/.claude-plugin/plugin.json", "{}", true},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, ".claude", test.file)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(test.text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		if found := claudefs.ProjectPrograms(t.TempDir(), dir); (len(found) > 0) != test.runs {
			t.Errorf("%s with %q gave %q", test.file, test.text, found)
		}
	}
}

package claude

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAWorktreeUsesTheLocalSettingsOfItsMainCheckout(t *testing.T) {
	main := t.TempDir()
	tree := filepath.Join(main, "trees", "cart")
	for _, link := range []string{main + "/.git/worktrees/cart", "../../.git/worktrees/cart"} {
		if os.MkdirAll(tree, 0o700) != nil ||
			os.WriteFile(filepath.Join(tree, ".git"), []byte("gitdir: "+link+"\n"), 0o600) != nil {
			t.Fatal("cannot make the worktree")
		}
		if got := LocalSettingsPath(filepath.Join(tree, "src")); got != localSettingsIn(main) {
			t.Errorf("with %s, got %s", link, got)
		}
	}
}

// Claude Code drops such a rule, and keeps the rest of the file.
func TestABadPermissionRuleHidesNoVariable(t *testing.T) {
	layer := decodeSettings(UserSettings, []byte(`{"permissions": {"allow": ["Bash", 3]}, "env": {"A": "1"}}`), nil)
	if layer.Env["A"] != "1" {
		t.Errorf("got %+v", layer)
	}
}

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fleettop/internal/dev/fixture"
	"fleettop/internal/dev/testenv"
)

func TestDesktopSessionsAreShownAndCountedAndLeftAlone(t *testing.T) {
	e := testenv.New(t)
	screen := e.Terminal(120, 30, "fleettop")
	screen.WaitText(".claude")
	root := filepath.Join(e.Home, "Library/Application Support/Claude/local-agent-mode-sessions",
		"account/organisation/local_1/.claude")
	session := fixture.NewSession(t, root, "c0ffee00-0000")
	session.Now = time.Now()
	session.Run("ls")
	screen.WaitText("Review the shop.")
	session.Spawn("a1", "count the invoices").Run("ls")
	screen.WaitText("count the invoices")

	if listing := e.List(); len(listing.Sessions) != 1 || listing.Tokens.Output != 300 {
		t.Errorf("got %+v", listing)
	}
	if report := e.Run("fleettop", "doctor").Stdout; !strings.Contains(report, "1 Cowork session") {
		t.Errorf("doctor says:\n%s", report)
	}
	result := e.Run("fleettop", "kill", "--all", "--yes")
	if result.Code != 1 || !strings.Contains(result.Stderr, "Claude Desktop runs it") {
		t.Errorf("kill gave %v", result)
	}
	if entries, _ := os.ReadDir(root); len(entries) != 1 {
		t.Errorf("its folder has gained some of %v", entries)
	}
}

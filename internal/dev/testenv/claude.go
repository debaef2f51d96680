package testenv

import (
	"fmt"
	"path/filepath"
	"testing"

	"fleettop/internal/demo/standin"
	"fleettop/internal/dev/scriptedapi"
)

// Version is a pinned release of Claude Code.
type Version struct {
	Number   string
	variable string // names its binary
}

// The releases that .ci/run installs.
var (
	Current = Version{"2.1.358", "FLEETTOP_TEST_CLAUDE"}
	Old     = Version{"2.1.219", "FLEETTOP_TEST_CLAUDE_OLD"}
)

// AllowBash is a settings.json under which agents run commands without asking.
const AllowBash = `{"permissions": {"allow": ["Bash"]}}` + "\n"

// Claude is an Env in which claude is real Claude Code, talking to a scripted API.
type Claude struct {
	*Env
	API      *scriptedapi.Server
	Version  Version
	Settings string // the path of the user's settings.json, which starts as AllowBash
}

// NewClaude makes a Claude, or skips the test if that version is not installed.
func NewClaude(t testing.TB, version Version, script scriptedapi.Script) *Claude {
	t.Helper()
	binary := Need(t, version.variable, "Claude Code "+version.Number)
	api := scriptedapi.Start(script)
	t.Cleanup(api.Close) // runs after the Env has ended its processes
	e := New(t)
	e.Link("claude", binary)
	e.Setenv("ANTHROPIC_BASE_URL", api.URL)
	e.Setenv("ANTHROPIC_API_KEY", "dummy")
	e.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	e.Write(filepath.Join(e.Home, ".claude.json"), fmt.Sprintf(`{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
		"projects": {%q: {"hasTrustDialogAccepted": true}}
	}`, e.Project))
	settings := e.Write(filepath.Join(e.ClaudeDir, "settings.json"), AllowBash)
	return &Claude{Env: e, API: api, Version: version, Settings: settings}
}

// EachVersion runs a test once for each pinned release.
func EachVersion(t *testing.T, test func(*testing.T, Version)) {
	NeedClaude(t)
	for _, version := range []Version{Current, Old} {
		t.Run(version.Number, func(t *testing.T) { test(t, version) })
	}
}

// NeedClaude skips a test whose subtests would all be skipped, so that it does not count as passed.
func NeedClaude(t testing.TB) {
	t.Helper()
	Need(t, Current.variable, "Claude Code "+Current.Number)
}

// Interactive starts a session on a terminal and waits for its prompt.
func (c *Claude) Interactive(args ...string) *Terminal {
	c.t.Helper()
	term := c.Terminal(160, 50, "claude", append([]string{"--permission-mode", "manual"}, args...)...)
	term.WaitText("❯")
	return term
}

// Print starts claude -p in the background.
func (c *Claude) Print(prompt string, args ...string) *Process {
	c.t.Helper()
	return c.Start("claude", append([]string{"-p", prompt, "--permission-mode", "manual"}, args...)...)
}

// UseStandIn makes claude the demo's stand-in, for tests that need a sweep's workers but not the real ones.
func (e *Env) UseStandIn() {
	e.t.Helper()
	Check(e.t, standin.Install(e.Bin, Binary(e.t)))
}

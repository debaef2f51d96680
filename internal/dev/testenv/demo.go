package testenv

import (
	"strings"
	"testing"

	"fleettop/internal/demo"
)

// NewDemo makes an Env whose home and project are those of a running demo, with the stand-in as claude.
// The process is the demo's own.
func NewDemo(t testing.TB) (*Env, *Process) {
	t.Helper()
	e := New(t)
	e.UseStandIn()
	process := e.Start("fleettop", "demo", "--no-ui")
	WaitFor(t, "the demo to start", func() bool {
		return strings.HasSuffix(process.Stdout(), "\n") || process.Exited()
	})
	if process.Exited() {
		t.Fatalf("the demo ended: %v", process.Wait())
	}
	home := demo.Home(strings.TrimSpace(process.Stdout()))
	e.setHome(string(home))
	e.Project = home.Project()
	return e, process
}

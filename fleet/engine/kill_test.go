package engine_test

import (
	"os"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/internal/dev/fixture"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/xdg"
)

func TestKillAllReachesSessionsThatAreNotYetRead(t *testing.T) {
	root, own := t.TempDir(), t.TempDir()
	s := fixture.NewSession(t, root, "s1")
	s.Register(os.Getpid(), "busy")
	s.Spawn("a", "Check the cart.").Run("ls")
	e := engine.New(local.Options{Roots: []string{root}, Dirs: xdg.Dirs{Config: own, State: own, Cache: own}})
	ask, err := e.Plan(t.Context(), fleet.Action{Kind: fleet.ActKillAll})
	testenv.Check(t, err)
	if !ask.Ask || !strings.Contains(ask.Question, "Kill 1 running agent, halt and freeze 1 session") {
		t.Errorf("it asks %+v", ask)
	}
}

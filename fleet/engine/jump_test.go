package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/dev/fixture"
	"fleettop/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestJumpSwitchesOnlyWithinOneTmuxServer(t *testing.T) {
	process := testenv.Idler(t, "TMUX=/sockets/work,12,0")
	s := fixture.NewSession(t, t.TempDir(), "s1")
	s.Tmux = "main:@1.%3"
	s.Register(process.Pid, "idle")
	bin := t.TempDir()
	testenv.Check(t, os.WriteFile(filepath.Join(bin, "tmux"),
		[]byte("#!/bin/sh\ntest \"$*\" = 'switch-client -t %3'\n"), 0o700))
	t.Setenv("PATH", bin)
	w := watch(t, local.Everything, s.Root)
	jump := func() error {
		_, err := w.Do(t.Context(), fleet.Plan{Action: fleet.ActJump.On(fleet.Ref{ID: "s1"})})
		return err
	}

	t.Setenv("TMUX", "/sockets/work,12,4")
	testenv.Check(t, jump())
	t.Setenv("TMUX", "/sockets/other,34,0")
	if err := jump(); err == nil || !strings.Contains(err.Error(), "tmux -S /sockets/work attach -t %3") {
		t.Errorf("from another server, got %v", err)
	}
}

package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
)

func TestAGitThatCannotServeIsNamedWithItsCause(t *testing.T) {
	bin, project := t.TempDir(), t.TempDir()
	t.Setenv("PATH", bin)
	if err := os.Mkdir(filepath.Join(project, ".git"), 0o700); err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]string{
		"echo 'xcrun: error: no HEAD or tail of a developer path' >&2; exit 1": "developer path",
		"echo git version 2.20.1": "2.24 or later",
	} {
		if err := os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		if _, err := Find(project); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFailureOfGitIsNoAnswer(t *testing.T) {
	bin, project := t.TempDir(), t.TempDir()
	t.Setenv("PATH", bin)
	err := errors.Join(os.Mkdir(filepath.Join(project, ".git"), 0o700),
		os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\necho agree to the licence >&2; exit 69"), 0o700))
	if err != nil {
		t.Fatal(err)
	}
	_, historyErr := GitDir(project)
	_, _, diffErr := NewSet(spec.Repo{Top: project}, "1", t.TempDir()).Diff(&fleet.SweepItem{Branch: "a"})
	for _, err := range []error{historyErr, diffErr} {
		if err == nil || !strings.Contains(err.Error(), "licence") {
			t.Errorf("got %v", err)
		}
	}
	if dir, err := GitDir(t.TempDir()); dir != "" || err != nil {
		t.Errorf("outside a repository, got %q, %v", dir, err)
	}
}

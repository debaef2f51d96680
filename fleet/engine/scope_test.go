package engine_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/internal/dev/fixture"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/xdg"
)

// sameInEveryScope checks a figure, in responses of the fixture's, whichever files are read for it.
func sameInEveryScope(t *testing.T, root, own string, want int, figure func(*fleet.Snapshot) float64) {
	t.Helper()
	for _, scope := range []local.Scope{local.LiveProjects, local.Today, local.Everything} {
		e := engine.New(local.Options{Roots: []string{root}, Dirs: xdg.Dirs{Config: own, State: own}, Scope: scope})
		snapshot, err := e.Load(t.Context())
		testenv.Check(t, err)
		if got := figure(snapshot) / 0.003; math.Abs(got-float64(want)) > 1e-6 || snapshot.Sessions[0].Loading {
			t.Errorf("in scope %d it is %v responses, want %d", scope, got, want)
		}
	}
}

func budgetSpent(snapshot *fleet.Snapshot) float64 { return snapshot.Control.Budgets[0].Used }

func setBudget(t *testing.T, own, target, session string) {
	budget := fleet.Budget{Target: target, USD: 9, Then: fleet.ThenKill, Owner: fleet.Owner{Session: session}}
	testenv.Check(t, control.Open(own).SetBudget(budget))
}

func backdate(t *testing.T, path string, at time.Time) { testenv.Check(t, os.Chtimes(path, at, at)) }

func TestAForkInAnotherFolderCostsOnlyItsOwn(t *testing.T) {
	root := t.TempDir()
	original := fixture.NewSession(t, root, "original")
	original.Say("One.").Say("Two.")
	copied, err := os.ReadFile(original.Path)
	testenv.Check(t, err)
	backdate(t, original.Path, time.Now().AddDate(0, 0, -3))

	fork := fixture.NewSession(t, root, "fork")
	testenv.Check(t, os.Remove(fork.Path))
	fork.Path, fork.Now = filepath.Join(root, "projects", "-other", "fork.jsonl"), time.Now()
	fork.Prompt("Go on.")
	own, err := os.ReadFile(fork.Path)
	testenv.Check(t, err)
	testenv.Check(t, os.WriteFile(fork.Path,
		append(own, strings.ReplaceAll(string(copied), `"original"`, `"fork"`)...), 0o600))
	fork.Say("Three.")
	fork.Register(os.Getpid(), "busy")
	sameInEveryScope(t, root, t.TempDir(), 1, func(snapshot *fleet.Snapshot) float64 {
		return snapshot.Sessions[0].Tree.USD
	})
}

func TestTheDayCountsAgentsThatWorkedPastMidnightAlone(t *testing.T) {
	root, own := t.TempDir(), t.TempDir()
	midnight := fleet.Midnight(time.Now())
	s := fixture.NewSession(t, root, "s1")
	s.Now = midnight.Add(-time.Hour)
	agent := s.Spawn("a", "Work all night.")
	backdate(t, s.Path, s.Now)
	s.Now = midnight
	agent.Run("ls").Run("ls")
	testenv.Check(t, os.Mkdir(filepath.Join(root, "sessions"), 0o700))
	setBudget(t, own, fleet.BudgetDay, "")
	sameInEveryScope(t, root, own, 2, budgetSpent)
}

func TestABudgetCountsTheSessionsThatClearHasJoinedAndNoOther(t *testing.T) {
	root, own := t.TempDir(), t.TempDir()
	for _, id := range []string{"first", "second", "resumed"} {
		fixture.NewSession(t, root, id).Say("Done.")
	}
	testenv.Check(t, control.Open(own).RecordClear(fleet.Clear{From: "first", To: "second"}))
	setBudget(t, own, "first", "first")
	sameInEveryScope(t, root, own, 2, budgetSpent)
}

package engine

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/action"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/xdg"
)

// pastSweep makes the journal of a sweep whose runner is gone, and returns its writer and path.
func pastSweep(t *testing.T) (local.Options, *journal.Writer, string) {
	opts := local.Options{Roots: []string{"/my claude"}, Dirs: xdg.Dirs{State: t.TempDir()}, WorkDir: t.TempDir()}
	s := spec.Default()
	s.Items, s.Prompt, s.Report = []string{"a", "b", "c"}, "see {item}", "out.md"
	path := filepath.Join(string(sweep.NewStore(opts.Dirs.State).Folder("sw01")), "journal.jsonl")
	err := journal.Create(path, "sw01", spec.Plan{
		Spec: s, Dir: opts.WorkDir, Root: opts.Roots[0], Claude: "/opt/claude", Items: s.Items,
		Workers: []spec.Worker{{}},
	})
	writer, opened := journal.OpenWriter(path)
	if err := errors.Join(err, opened); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = writer.Close() })
	for _, event := range []journal.Event{
		{Type: journal.Ran, Width: 20, Limits: &fleet.SweepLimits{Budget: 25}},
		{Type: journal.Started, Session: spec.Cost{ID: "s1"}},
		{Type: journal.Spent, Session: spec.Cost{ID: "s1", USD: 2, SafeUSD: 2}},
		{Type: journal.Succeeded, Result: journal.Result(`"fine"`)},
		{Type: journal.Started, Job: 1, Session: spec.Cost{ID: "s2"}},
	} {
		if err := writer.Append(event); err != nil {
			t.Fatal(err)
		}
	}
	return opts, writer, path
}

func TestSweepTrackerFollowsJournals(t *testing.T) {
	opts, writer, path := pastSweep(t)
	tracker := newSweepTracker(opts)
	first := tracker.current()[0]
	if first.Status != fleet.SweepInterrupted || first.Live() || first.Items[1].Status != fleet.ItemPending ||
		first.Items[0].Result != "fine" || first.ToGo.USD != 4 {
		t.Errorf("got %+v", first)
	}
	if tracker.current()[0] != first {
		t.Error("a sweep that did not change is a new value")
	}
	err := writer.Append(journal.Event{Type: journal.Failed, Job: 1, Text: "no"})
	if err != nil || tracker.current()[0].Failed != 1 || first.Failed != 0 {
		t.Errorf("after a failure: %+v, %v", tracker.current()[0], err)
	}

	opts.Scope = local.LiveProjects
	err = os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -2))
	if err != nil || len(newSweepTracker(opts).current()) > 0 {
		t.Errorf("an old sweep was read to act on live sessions (%v)", err)
	}
	if err := os.RemoveAll(filepath.Dir(path)); err != nil || len(tracker.current()) > 0 {
		t.Errorf("a deleted sweep is still there (%v)", err)
	}
}

func TestAPastSweepCanBeSavedAndRunAgain(t *testing.T) {
	opts, _, _ := pastSweep(t)
	e := New(opts)
	s, err := e.SweepSpec(t.Context(), fleet.Ref{ID: "sw"})
	if err != nil || s.Budget != 25 || s.Report != "" || s.Dir != "" {
		t.Fatalf("got %+v, %v", s, err)
	}
	for _, want := range []string{"sweep.toml", "sweep-2.toml"} {
		path, err := e.SaveSpec(t.Context(), s, "")
		again, read := e.LoadSpec(t.Context(), want)
		if errors.Join(err, read) != nil || path != filepath.Join(opts.WorkDir, want) || !reflect.DeepEqual(again, s) {
			t.Errorf("saved as %s (%v), it came back as %+v (%v)", path, err, again, read)
		}
	}
	work, err := e.ItemWork(t.Context(), fleet.Ref{ID: "sw01"}, 1)
	commands := work.Commands
	if err != nil || !strings.HasSuffix(commands.Fork,
		" && CLAUDE_CONFIG_DIR='/my claude' /opt/claude --resume s2 --fork-session") {
		t.Errorf("got %+v, %v", commands, err)
	}
}

func TestReadOnlyAllowsNothingOfASweep(t *testing.T) {
	opts, _, _ := pastSweep(t)
	opts.ReadOnly = true
	e, ctx := New(opts), t.Context()
	_, plan := e.PlanSweep(ctx, spec.Spec{ItemsCommand: "true"})
	_, propose := e.ProposeItems(ctx, spec.Plan{})
	_, start := e.StartSweep(ctx, spec.Plan{})
	_, save := e.SaveSpec(ctx, spec.Spec{}, "")
	_, apply := e.Plan(ctx, fleet.ActApply.On(fleet.Ref{ID: "sw"}))
	_, tell := e.Do(ctx, fleet.Plan{Action: fleet.ActResume.On(fleet.Ref{ID: "sw"})})
	for i, err := range []error{plan, propose, start, save, apply, tell} {
		if !errors.Is(err, action.ErrReadOnly) {
			t.Errorf("action %d gave %v", i, err)
		}
	}
}

func TestAPlanThatNoLongerHoldsIsNotDone(t *testing.T) {
	opts, writer, path := pastSweep(t)
	e := New(opts)
	_, err := e.Load(t.Context())
	testenv.Check(t, err)
	testenv.Check(t, writer.Append(journal.Event{Type: journal.Exited}))
	remove, err := e.Plan(t.Context(), fleet.ActRemove.On(fleet.Ref{ID: "sw"}))
	if err != nil || !remove.Ask || remove.Action.Targets[0].ID != "sw01" {
		t.Fatalf("planned %+v, %v", remove, err)
	}
	if _, err := e.Do(t.Context(), fleet.Plan{Action: remove.Action}); !errors.Is(err, fleet.Outdated) {
		t.Errorf("a removal that nobody was asked about gave %v", err)
	}

	resume := fleet.ActResume.On(fleet.Ref{ID: "sw"})
	resume.By = fleet.ByUI
	plan, err := e.Plan(t.Context(), resume)
	testenv.Check(t, err)
	testenv.Check(t, writer.Append(journal.Event{Type: journal.Succeeded, Job: 1, Result: journal.Result(`"fine"`)}))
	if _, err := e.Do(t.Context(), plan); !errors.Is(err, fleet.Outdated) {
		t.Errorf("a yes to %q gave %v after another item had ended", plan.Question, err)
	}

	_, err = e.Do(t.Context(), remove)
	if _, gone := os.Stat(path); err != nil || !errors.Is(gone, os.ErrNotExist) {
		t.Errorf("the confirmed removal gave %v, and left %v", err, gone)
	}
}

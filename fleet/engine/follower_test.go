package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/internal/dev/fixture"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/xdg"
	claudefs "fleettop/sessionfs/claude"
)

type watched struct {
	*engine.Engine
	t *testing.T
}

func watch(t *testing.T, scope local.Scope, roots ...string) watched {
	own := t.TempDir()
	e := engine.New(local.Options{
		Roots: roots, Dirs: xdg.Dirs{Config: own, State: own, Cache: own}, Scope: scope, ReadOnly: true,
	})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { e.Run(ctx) })
	t.Cleanup(running.Wait)
	t.Cleanup(cancel)
	w := watched{e, t}
	w.until("the first load ends", func(s *fleet.Snapshot) bool { return !s.Loading })
	return w
}

func (w watched) until(what string, holds func(*fleet.Snapshot) bool) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for snapshot := w.Snapshot(); !holds(snapshot); {
		var err error
		if snapshot, err = fleet.Next(ctx, w, snapshot); err != nil {
			w.t.Fatalf("never saw that %s; the total is %+v", what, w.Snapshot().Total)
		}
	}
}

func (w watched) untilResponses(what string, count int) {
	w.t.Helper()
	w.until(what, func(s *fleet.Snapshot) bool { return s.Total.Responses == count })
}

func TestFollowsFilesThroughEveryChange(t *testing.T) {
	t.Parallel()
	root := filepath.Join(t.TempDir(), "not", "yet", "there")
	w := watch(t, local.Everything, root)
	if w.Snapshot().Roots[0].Error == "" {
		t.Error("a missing root should be reported")
	}
	s := fixture.NewSession(t, root, "s1")
	s.Register(os.Getpid(), "busy")
	agent := s.Spawn("a", "Check the cart.").Run("ls")
	w.untilResponses("the root appears", 2)
	early, err := os.ReadFile(agent.Path)
	testenv.Check(t, err)

	agent.Run("pwd").Spawn("b", "Check the tax.").Run("ls")
	w.untilResponses("lines are added", 5)
	testenv.Check(t, os.Truncate(agent.Path, int64(len(early))+40))
	w.untilResponses("a file is cut", 3)
	agent.Run("date")
	w.until("a record is spliced on", func(s *fleet.Snapshot) bool {
		return s.Total.Responses == 4 && s.DamagedLines() == 1
	})
	testenv.Check(t, os.WriteFile(agent.Path+".new", early, 0o600))
	testenv.Check(t, os.Rename(agent.Path+".new", agent.Path))
	w.until("it is replaced", func(s *fleet.Snapshot) bool { return s.Total.Responses == 3 && len(s.Damage) == 0 })

	move := func(path string) string { return strings.Replace(path, "/-shop/", "/-shop-worktree/", 1) }
	folder := strings.TrimSuffix(s.Path, ".jsonl")
	testenv.Check(t, os.Mkdir(filepath.Dir(move(s.Path)), 0o700))
	testenv.Check(t, os.Rename(s.Path, move(s.Path)))
	testenv.Check(t, os.Rename(folder, move(folder)))
	s.Path, agent.Path = move(s.Path), move(agent.Path)
	agent.Run("one").Run("two")
	w.until("the session moves", func(snapshot *fleet.Snapshot) bool {
		return snapshot.Total.Responses == 5 && len(snapshot.Sessions) == 1 && snapshot.Sessions[0].Files[0] == s.Path
	})
	testenv.Check(t, os.RemoveAll(filepath.Dir(agent.Path)))
	w.untilResponses("its agents are deleted", 1)
	testenv.Check(t, os.RemoveAll(root))
	w.until("the root goes", func(s *fleet.Snapshot) bool { return len(s.Sessions) == 0 && s.Roots[0].Error != "" })
}

func TestSeesAProcessDieAndReadsItsEnvironment(t *testing.T) {
	t.Parallel()
	process := testenv.Idler(t, claudefs.ConcurrencyVariable+"=7")
	s := fixture.NewSession(t, t.TempDir(), "s1")
	s.Spawn("a", "Check the cart.")
	w := watch(t, local.LiveProjects, s.Root)
	if len(w.Snapshot().Sessions) != 0 {
		t.Error("no project is live yet, so none should have been read")
	}

	s.Register(process.Pid, "busy")
	hasCap := func(limit float64, source string) func(*fleet.Snapshot) bool {
		return func(s *fleet.Snapshot) bool {
			return len(s.Sessions) == 1 && s.Sessions[0].Running == 1 &&
				*s.Sessions[0].Caps.Concurrency.Limit == limit && s.Sessions[0].Caps.Concurrency.Source == source
		}
	}
	w.until("its environment sets the cap", hasCap(7, "the session's environment"))
	testenv.Check(t, os.WriteFile(filepath.Join(s.Root, "settings.json"),
		[]byte("\ufeff{\"env\": {\""+claudefs.ConcurrencyVariable+"\": 9}}\r\n"), 0o600))
	w.until("settings outrank that", hasCap(9, "user settings"))
	testenv.Check(t, process.Kill())
	w.until("its agent is orphaned", func(s *fleet.Snapshot) bool {
		return s.Sessions[0].Agents[0].Status == fleet.Orphaned
	})
}

func TestPollingFindsWhatIsNotWatched(t *testing.T) {
	t.Parallel()
	first, second := fixture.NewSession(t, t.TempDir(), "s1"), fixture.NewSession(t, t.TempDir(), "s2")
	agent := first.Spawn("a", "Check the cart.")
	second.Say("Done.")
	testenv.Check(t, os.Mkdir(filepath.Join(filepath.Dir(first.Path), "folder.jsonl"), 0o700))
	w := watch(t, local.Everything, first.Root, second.Root)
	w.untilResponses("both roots are read, past a file that cannot be", 2)
	if damage := w.Snapshot().Damage; len(damage) != 1 || !strings.HasSuffix(damage[0].Path, "folder.jsonl") {
		t.Errorf("got %+v", damage)
	}
	agent.Run("ls") // the folders of an ended session have no watch
	w.untilResponses("the poll finds it", 3)
}

func TestALiveSessionBringsInItsProjectOnlyIfItMayBeAFork(t *testing.T) {
	original := fixture.NewSession(t, t.TempDir(), "s1")
	original.Say("Done.")
	live := fixture.NewSession(t, original.Root, "s2")
	live.Say("Mine.")
	live.Register(os.Getpid(), "idle")
	expect := func(scope local.Scope, sessions, responses int) {
		t.Helper()
		got := watch(t, scope, original.Root).Snapshot()
		if len(got.Sessions) != sessions || got.Sessions[0].Own.Responses != responses {
			t.Errorf("got %d sessions and %d responses, want %d and %d",
				len(got.Sessions), got.Sessions[0].Own.Responses, sessions, responses)
		}
	}
	expect(local.LiveProjects, 1, 1)
	own, err := os.ReadFile(live.Path)
	testenv.Check(t, err)
	copied, err := os.ReadFile(original.Path)
	testenv.Check(t, err)
	testenv.Check(t, os.WriteFile(live.Path, append(own, copied...), 0o600))
	expect(local.LiveProjects, 2, 1)
	expect(local.LiveTrees, 1, 2)
}

func TestAnAgentIsNotLostWhenItsProcessEndsAfterAClear(t *testing.T) {
	t.Parallel()
	first := fixture.NewSession(t, t.TempDir(), "s1")
	agent := first.Spawn("a0123456789abcdef", "Check the cart.").Run("ls")
	cleared := fixture.NewSession(t, first.Root, "s2")
	cleared.Register(os.Getpid(), "idle")
	meta := strings.Replace(agent.Path, ".jsonl", ".meta.json", 1)
	copied := strings.Replace(meta, "/s1/", "/s2/", 1)
	testenv.Check(t, os.MkdirAll(filepath.Dir(copied), 0o700))
	testenv.Check(t, os.Link(meta, copied))
	e := engine.New(local.Options{Roots: []string{first.Root}, Dirs: xdg.Dirs{Config: t.TempDir(), State: t.TempDir()}})
	expectIn := func(session string) {
		t.Helper()
		snapshot, err := e.Load(context.Background())
		testenv.Check(t, err)
		if node, err := snapshot.Find(fleet.ParseRef(agent.ID)); err != nil || node.Session.ID != session ||
			snapshot.Total.Responses != 2 {
			t.Fatalf("want it in %s, got %v and %d responses", session, err, snapshot.Total.Responses)
		}
	}
	expectIn("s2")
	testenv.Check(t, os.Remove(filepath.Join(first.Root, "sessions", strconv.Itoa(os.Getpid())+".json")))
	expectIn("s1")
}

package sessionfs

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"fleettop/internal/dev/fixture"
	"fleettop/internal/dev/testenv"
	"fleettop/sessionfs/digest"
)

// followedStore has loaded a session with one agent, and follows it through the given watcher.
func followedStore(t *testing.T, watcher *Watcher) (*Store, *fixture.Thread, Place) {
	session := fixture.NewSession(t, t.TempDir(), "s1")
	agent := session.Spawn("a", "Check the cart.")
	store := NewStore([]string{session.Root}, "")
	store.Watch(watcher)
	store.Load(context.Background(), Want{All: true}, func(batch Batch) { store.Adopt(batch) })
	place := Place{filepath.Dir(session.Path), "s1"}
	store.Follow(map[Place]bool{place: true})
	store.PollRoots(true)
	store.Flush()
	return store, agent, place
}

func changedPaths(changes []digest.Change) map[string]bool {
	paths := map[string]bool{}
	for _, change := range changes {
		if change.New != nil && (change.Old == nil || change.New.Progress != change.Old.Progress) {
			paths[change.New.Path] = true
		}
	}
	return paths
}

func TestAnOverflowLosesNothing(t *testing.T) {
	watcher := NewWatcher()
	defer watcher.Close()
	store, agent, _ := followedStore(t, watcher)
	agent.Run("ls")
	replaced := filepath.Dir(agent.Path)
	if err := watcher.notify.Remove(replaced); err != nil {
		t.Fatal(err)
	}
	watcher.overflow()
	for overflowed := false; !overflowed; _, overflowed = watcher.Take() {
		select {
		case <-watcher.Ready:
		case <-time.After(time.Minute):
			t.Fatal("the overflow was not reported")
		}
	}
	store.HintEverything()
	if changed := changedPaths(store.Flush()); !changed[agent.Path] {
		t.Errorf("got %v", changed)
	}
	agent.Run("pwd")
	testenv.WaitFor(t, "the watch that was lost to be set again", func() bool {
		changed, _ := watcher.Take()
		return changed[agent.Path]
	})
}

func TestPollingStandsInForAnExhaustedWatcher(t *testing.T) {
	store, agent, place := followedStore(t, &Watcher{fault: unix.EMFILE})
	agent.Run("ls")
	other := filepath.Join(filepath.Dir(place.dir), "-other", "s2.jsonl")
	beside := filepath.Join(place.dir, "s3.jsonl")
	if os.Mkdir(filepath.Dir(other), 0o700) != nil || os.Link(agent.Path, other) != nil ||
		os.Link(agent.Path, beside) != nil {
		t.Fatal("cannot add sessions")
	}
	store.PollRoots(false)
	store.PollPlaces([]Place{place})
	changes := store.Flush()
	store.LoadProjects(context.Background(), store.TakeUnloaded(), func(batch Batch) {
		some, _ := store.Adopt(batch)
		changes = append(changes, some...)
	})
	if changed := changedPaths(changes); !changed[agent.Path] || !changed[other] || !changed[beside] {
		t.Errorf("got %v", changed)
	}
}

func TestRunningOutOfDescriptorsCostsNoRead(t *testing.T) {
	watcher := NewWatcher()
	defer watcher.Close()
	store, agent, place := followedStore(t, watcher)
	agent.Run("ls")
	release := testenv.UseUpDescriptors(t)
	store.PollPlaces([]Place{place})
	changes := store.Flush()
	release()
	store.PollPlaces([]Place{place})
	changes = append(changes, store.Flush()...)
	for _, change := range changes {
		if change.New == nil || change.New.Fault != "" {
			t.Errorf("%+v became %+v", change.Old, change.New)
		}
	}
	if !changedPaths(changes)[agent.Path] {
		t.Error("the agent's line was not read")
	}
}

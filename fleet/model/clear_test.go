package model_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/dev/fixture"
)

// clear begins the session that follows a /clear.
func (s *scene) clear(id string) *fixture.Session {
	s.Now = s.Now.Add(time.Second)
	later := fixture.NewSession(s.t, s.Root, id)
	if err := os.Remove(later.Path); err != nil {
		s.t.Fatal(err)
	}
	later.Now, later.Version = s.Now, s.Version
	later.Prompt("<command-name>/clear</command-name>")
	return later
}

func TestAnAgentFollowsItsProcessThroughAClear(t *testing.T) {
	s := newScene(t)
	const id = "a0123456789abcdef"
	agent := s.Spawn(id, "Check the cart.").Run("ls")
	next := fixture.NewSession(t, s.Root, "s2")
	next.Register(os.Getpid(), "idle")
	meta := strings.Replace(agent.Path, ".jsonl", ".meta.json", 1)
	copied := strings.Replace(meta, "/s1/", "/s2/", 1)
	if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil || os.Link(meta, copied) != nil {
		t.Fatal("cannot copy the meta file")
	}
	s.expect(id+"=running", 1)
	if s.session().ID != "s2" || len(s.snapshot().Sessions[1].Agents) != 0 {
		t.Errorf("the agent should be in s2 alone")
	}
}

func TestAnOldVersionsAgentsFollowAClearBeforeTheyNextWrite(t *testing.T) {
	s := newScene(t)
	s.Version = "2.1.219"
	const lead, child, done = "a000000000000lead", "a00000000000child", "a000000000000done"
	parent := s.Spawn(lead, "Lead the audit.")
	parent.Spawn(child, "Check the cart.").Call("Bash", "command", "make")
	parent.Say("Waiting.")
	s.Spawn(done, "Check the tax.").Say("Done.")
	s.Notify(done, "completed")
	s.clear("between")
	s.clear("s2").Register(os.Getpid(), "idle")
	s.expect(lead+"=running "+child+"=running", 1)
	if left := s.snapshot().Sessions[2].Agents; len(left) != 1 || left[0].ID != done {
		t.Errorf("%d agents were left in the old session, want the one that had ended", len(left))
	}
}

func TestAClearThatIsNotRegisteredIsLiveWithItsProcess(t *testing.T) {
	s := newScene(t)
	s.Version = "2.1.120"
	s.clear("s2").Spawn("a", "Check the cart.")
	s.expectSession("s2", fleet.SessionBusy)
	s.unregister()
	s.expectSession("s2", fleet.SessionEnded)
}

package inspect

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"fleettop/fleet/engine"
	"fleettop/fleet/engine/local"
	"fleettop/internal/dev/fixture"
	"fleettop/internal/xdg"
)

func TestEventsTellEachChangeOnce(t *testing.T) {
	root := t.TempDir()
	fixture.NewSession(t, root, "history").Say("Done.")
	s := fixture.NewSession(t, root, "s1")
	s.Now = time.Now().Add(-time.Minute)
	s.Spawn("old", "Write the notes.").Say("Done.")
	s.Spawn("a", "Research the Wise API limits.")
	s.Register(os.Getpid(), "busy")
	e := engine.New(local.Options{Roots: []string{root}, Dirs: xdg.Dirs{Config: t.TempDir(), State: t.TempDir()}})
	changes := differ{since: time.Now()}
	expect := func(want string) {
		t.Helper()
		snapshot, _ := e.Load(context.Background())
		var got []string
		for _, ev := range changes.next(snapshot) {
			got = append(got, strings.Join(strings.Fields(ev.Type+" "+ev.ID+" "+ev.Previous+" "+ev.Status), " "))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
		}
	}
	expect("session s1 busy, agent a running")
	expect("")
	s.Now = time.Now()
	s.Spawn("b", "Research the Wise API limits.")
	expect("agent b running, spend s1, warning s1")
	s.Spawn("c", "Research the Wise API limits.")
	expect("agent c running, spend s1")
	s.Notify("b", "failed")
	s.Notify("c", "killed")
	s.Register(os.Getpid(), "idle")
	expect("session s1 busy idle, agent b running failed, agent c running killed, warning_cleared s1")
	if err := os.RemoveAll(root); err != nil {
		t.Fatal(err)
	}
	expect("session s1 idle ended")
}

package gate_test

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/gate"
	"fleettop/internal/dev/gaterig"
	"fleettop/internal/dev/testenv"
)

func TestACrowdOfAgentsLeavesDescriptorsForAMark(t *testing.T) {
	r := gaterig.New(t)
	r.MustPlace(r.NewMark(fleet.MarkPause, "top"))
	listener, err := r.Listen(control.GuardSocket)
	testenv.Check(t, err)
	var limit syscall.Rlimit
	testenv.Check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	testenv.Check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 60, Max: limit.Max}))
	var open atomic.Int64
	mux := http.NewServeMux()
	gate.Handle(mux, gate.PingPath, func(context.Context, gate.Sender) gate.Reply {
		defer open.Add(-1)
		if now := open.Add(1); now > 20 {
			t.Errorf("%d connections at once, of 60 descriptors", now)
		}
		time.Sleep(10 * time.Millisecond)
		return gate.Reply{Revision: control.Revision}
	})
	defer gate.Serve(listener, mux)()
	testenv.Check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))

	var agents sync.WaitGroup
	for range 60 {
		agents.Go(func() {
			client := gate.NewClient(r.Store) // each keeps its connection, if it is let
			if !testenv.Eventually(testenv.Patience, client.Answers) {
				t.Error("an agent got no answer")
			}
		})
	}
	agents.Wait()
}

func TestAMarkWaitsForADescriptor(t *testing.T) {
	r := gaterig.New(t)
	time.AfterFunc(50*time.Millisecond, testenv.UseUpDescriptors(t))
	r.MustPlace(r.NewMark(fleet.MarkKill, "top"))
	if len(r.Marks()) != 1 || !r.Has(control.ArmedFlag) {
		t.Errorf("the marks are %v", r.Marks())
	}
}

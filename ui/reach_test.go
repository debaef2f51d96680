package ui

import (
	"context"
	"errors"
	"reflect"
	"testing"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
)

type fakeTmux struct {
	buffer string
	fault  error
	hidden bool
}

func (f *fakeTmux) Showing(context.Context) (bool, error) { return !f.hidden, nil }

func (f *fakeTmux) Copy(_ context.Context, text string) error {
	f.buffer = text
	return f.fault
}

func oneLiveSession() *fleet.Snapshot {
	session := &fleet.Session{Status: fleet.SessionIdle, Route: fleet.RouteHook}
	session.ID = "s1"
	return &fleet.Snapshot{Sessions: []*fleet.Session{session}}
}

func TestCopiesAndNoticesGoThroughTmux(t *testing.T) {
	tmux := &fakeTmux{}
	onScreen(t, 80, 24, &fakeFleet{snapshot: oneLiveSession()}, Options{Tmux: tmux}, func(s *screen) {
		s.press("c i")
		if tmux.buffer != "s1" {
			s.t.Errorf("tmux was given %q", tmux.buffer)
		}
		tmux.fault = errors.New("no server")
		s.press("c i")
		s.shows("no server")
		s.lacks("Sent to")

		next := oneLiveSession()
		next.Control.Notices, s.other = []fleet.Notice{{At: ago(-1), Text: "spent"}}, nil
		s.publish(next)
		want := []tea.Msg{tea.RawMsg{Msg: "\x1bPtmux;\x1b\x1b]9;fleettop: spent\a\x1b\\\a"}}
		if !reflect.DeepEqual(s.other, want) {
			s.t.Errorf("sent %q, want %q", s.other, want)
		}
	})
}

func TestASessionWithHooksOffClaimsNoRoute(t *testing.T) {
	snapshot := oneLiveSession()
	snapshot.Sessions[0].Unreachable = "it was started with --bare"
	onScreen(t, 80, 24, &fakeFleet{snapshot: snapshot}, Options{}, func(s *screen) {
		s.shows("cannot be reached")
		s.lacks("route: hook")
		s.press("i")
		s.shows("--bare")
	})
}

func TestAStopIsNotClaimedOfAnAgentThatIsStillUnread(t *testing.T) {
	source := &fakeFleet{
		snapshot: &fleet.Snapshot{Loading: true}, outcome: fleet.Outcome{Message: "stopping", Stopping: refs("a", "b")},
	}
	onScreen(t, 80, 24, source, Options{}, func(s *screen) {
		s.press("!")
		s.shows("0 of 2 stopped")
	})
}

func TestEndedSweepsAreListedWhileNothingIsLive(t *testing.T) {
	snapshot := &fleet.Snapshot{Sweeps: []*fleet.Sweep{{ID: "sw1", Name: "audit", Status: fleet.SweepCompleted}}}
	onScreen(t, 80, 24, &fakeFleet{snapshot: snapshot}, Options{}, func(s *screen) { s.cursorOn("sweep audit") })
}

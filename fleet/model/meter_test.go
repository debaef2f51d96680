package model_test

import (
	"math"
	"testing"
	"time"

	"fleettop/fleet"
)

// responseUSD is the cost of each of the fixture's responses.
const responseUSD = 0.003

func (s *scene) meter(meter fleet.Meter, from time.Time, usd map[string]fleet.Reading) {
	meter.ID = "m"
	for thread, reading := range usd {
		reading.AtMilli = s.Now.UnixMilli()
		meter.Threads = append(meter.Threads,
			fleet.MeteredThread{ID: thread, From: from.UnixMilli(), Readings: []fleet.Reading{reading}})
	}
	s.meters = []*fleet.Meter{&meter}
}

func wantUSD(t *testing.T, what string, got fleet.Spend, want float64) {
	t.Helper()
	if math.Abs(got.USD-want) > 1e-9 {
		t.Errorf("%s is $%v, want $%v", what, got.USD, want)
	}
}

func TestAMeterAddsOnlyWhatTheTranscriptsLack(t *testing.T) {
	s := newScene(t)
	s.Say("From before the plugin was loaded.")
	s.Now = s.Now.Add(time.Minute)
	from := s.Now
	s.Spawn("a", "Search.").Run("ls")
	for name, test := range map[string]struct {
		usd         map[string]fleet.Reading
		agent, main float64
	}{
		"the same":          {map[string]fleet.Reading{"s1": {USD: responseUSD}, "a": {USD: responseUSD}}, 0, 0},
		"a search":          {map[string]fleet.Reading{"s1": {USD: responseUSD}, "a": {USD: responseUSD + 1}}, 1, 0},
		"an unsaved agent":  {map[string]fleet.Reading{"s1": {USD: responseUSD}, "b": {USD: 2}}, 0, 2},
		"on another thread": {map[string]fleet.Reading{"s1": {USD: 2*responseUSD + 1}, "a": {}}, 0, 1},
	} {
		s.meter(fleet.Meter{SessionID: "s1"}, from, test.usd)
		session := s.session()
		wantUSD(t, name+": the agent", session.Agents[0].Own, responseUSD+test.agent)
		wantUSD(t, name+": the main thread", session.Own, 2*responseUSD+test.main)
		wantUSD(t, name+": the last minute", session.SpendSince(from), 2*responseUSD+test.agent+test.main)
		if session.Tree.Responses != 3 {
			t.Errorf("%s: %d responses", name, session.Tree.Responses)
		}
	}
}

func TestAMeterStandsInForATranscriptOnlyIfNoneWasSaved(t *testing.T) {
	s := newScene(t)
	s.meter(fleet.Meter{SessionID: "gone", Closed: true, Saved: true}, s.Now,
		map[string]fleet.Reading{"gone": {USD: 5, SideUSD: 1}})
	wantUSD(t, "a session that is not read", s.snapshot().Total, 0)
	s.meter(fleet.Meter{SessionID: "s1", Closed: true, Saved: true}, s.Now,
		map[string]fleet.Reading{"s1": {USD: 5, SideUSD: 1}})
	wantUSD(t, "a session that is priced anew", s.snapshot().Total, 1)
	s.meter(fleet.Meter{SessionID: "unsaved", Closed: true}, s.Now, map[string]fleet.Reading{"unsaved": {USD: 5}})
	wantUSD(t, "an unsaved run", s.snapshot().Total, 5)
	s.expectSession("unsaved", fleet.SessionEnded)
}

func TestAnAgentThatWaitsOnACommandHasNotEnded(t *testing.T) {
	s := newScene(t)
	s.evidence.HookedRoots = []string{s.Root}
	s.Spawn("a", "Build.").Run("make &").Say("Waiting.")
	s.Record("queue-operation",
		`"operation":"enqueue","content":"<task-notification><task-id>a</task-id><status>completed</status>`+
			`<summary>Agent \"a\" is waiting on its own background work</summary></task-notification>"`)
	s.expect("a=running", 0)
	s.mark(fleet.MarkKill, "a")
	s.expect("a=killed", 0)
}

func TestARequestUnderWayWhenThePluginLoadsCountsOnce(t *testing.T) {
	s := newScene(t)
	agent := s.Spawn("a", "Search.").Run("ls")
	joined := s.Now.Add(time.Second)
	s.Now = s.Now.Add(time.Minute)
	agent.Run("pwd")
	grown := map[string]fleet.Reading{"s1": {USD: responseUSD + 1, SideUSD: responseUSD + 1}}
	s.meter(fleet.Meter{SessionID: "s1", Joined: joined.UnixMilli()}, joined, grown)
	wantUSD(t, "three responses and a search", s.session().Tree, 3*responseUSD+1)
}

package model_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
)

func (s *scene) expectWarnings(want string) {
	s.t.Helper()
	var got []string
	for _, w := range s.session().Warnings {
		got = append(got, fmt.Sprint(w.Kind, w.AgentIDs))
	}
	if strings.Join(got, " ") != want {
		s.t.Errorf("got warnings %v, want [%s]", got, want)
	}
}

func TestLikePromptsAreDuplicatesAndTemplatesAreNot(t *testing.T) {
	const preamble = "You are one of several reviewers. Read the code with care, list each bug with its line, " +
		"and propose a fix for it. "
	for _, c := range []struct {
		first, second string
		alike         bool
	}{
		{"Research the Wise API rate limits.", "Research the Wise API rate limits.", true},
		{
			"Research the Wise API rate limits.", "Find out what the rate limits of Wise's API are, and report back.",
			true,
		},
		{"Research the Wise API rate limits and fees.", "Investigate Wise API fees, rate limits and quotas.", true},
		{"Research the Wise API rate limits", "Research the Wise API rate limits in depth", true},
		{"Research the Wise API rate limits.", "Research the Stripe API rate limits.", false},
		{"Count uses of legacyClient() in packages/a", "Count uses of legacyClient() in packages/a/b", false},
		{"audit the cart module for bugs", "audit the tax module for bugs", false},
		{"audit the cart module for bugs", "audit the cart totals module for bugs", false},
		{"Translate the guide from english to french", "Translate the guide from french to english", false},
		{preamble + "Your area is search.", preamble + "Your area is checkout.", false},
		{preamble + "Your area is search.", preamble + "Your area is payments.", false},
		{"Review shard 1 of the logs.", "Review shard 2 of the logs.", false},
		{"Review part a of the logs.", "Review part b of the logs.", false},
		{"审查购物车模块 并 报告", "审查支付模块 并 报告", false},
		{"Write the release notes.", "Fix the failing login test.", false},
	} {
		s := newScene(t)
		s.Spawn("a", c.first)
		s.Spawn("b", c.second)
		if got := len(s.session().Warnings) > 0; got != c.alike {
			t.Errorf("%q and %q: alike is %t", c.first, c.second, got)
		}
	}
}

func TestTheSameLookupsAreDuplicates(t *testing.T) {
	s := newScene(t)
	for i, prompt := range []string{
		"Compare payout providers.", "What would leaving our bank cost?", "Audit packages/a against the guide.",
		"Audit packages/b against the guide.",
	} {
		agent := s.Spawn(fmt.Sprint("a", i), prompt)
		for page := range 3 {
			agent.Call("WebFetch", "url", fmt.Sprintf("https://example.com/%d/%d", i/2, page)).Result("ok", false)
		}
	}
	s.expectWarnings("duplicates[a0 a1]")
	if session := s.session(); session.Warnings[0].StakeUSD != session.Agents[1].Tree.USD {
		t.Errorf("the stake should be the spend of all but the first: %+v", session.Warnings[0])
	}
}

func TestALoopAndAStall(t *testing.T) {
	s := newScene(t)
	fixer, looper := s.Spawn("fixer", "Fix the tests."), s.Spawn("looper", "Wait for the deploy.")
	for i := range 8 {
		fixer.Run(fmt.Sprint("edit ", i)).Run("npm test")
	}
	looper.Run("curl x").Run("curl x").Run("curl x").Run("curl x")
	s.expectWarnings("")
	looper.Run("curl x")
	s.expectWarnings("loop[looper]")
	s.Now = s.Now.Add(11 * time.Minute)
	looper.Run("ls")
	s.expectWarnings("stall[fixer]")
	s.mark(fleet.MarkKill, "fixer")
	s.expectWarnings("")
}

func TestABurstWithRefusalsPointsAtItsLeader(t *testing.T) {
	s := newScene(t)
	lead := s.Spawn("lead", "Lead the audit.")
	for i := range 20 {
		lead.Spawn(fmt.Sprint("a", i), fmt.Sprint("Check page ", i))
	}
	for i := range 3 {
		lead.Call("Agent", "prompt",
			fmt.Sprint(i)).Result("Concurrent subagent limit reached: 21 are already running", true)
	}
	s.expectWarnings("spawn_burst[lead] refusals[lead]")
	s.Now = s.Now.Add(2 * time.Minute)
	s.expectWarnings("refusals[lead]")
}

func TestAChildThatOutlivesItsParent(t *testing.T) {
	s := newScene(t)
	s.Spawn("lead", "Lead the audit.").Spawn("child", "Check the cart.")
	s.Notify("lead", "killed")
	s.Now = s.Now.Add(time.Minute)
	s.expectWarnings("outlived_parent[child]")
}

func TestALargeFanOutOnACostlyModel(t *testing.T) {
	s := newScene(t)
	s.Model = "claude-fable-5"
	for i := range 10 {
		s.expectWarnings("")
		s.Spawn(fmt.Sprint("a", i), fmt.Sprint("Check page ", i)).Run("ls")
	}
	warnings := s.session().Warnings
	if len(warnings) != 1 ||
		!strings.Contains(warnings[0].Seen, "have cost $0.15; the same tokens on sonnet-5-6 would have cost $0.03") {
		t.Errorf("got %+v", warnings)
	}
}

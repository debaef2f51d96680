package e2e

import (
	"math"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// sweepDimes answers after a number of requests that cost ten cents each.
func sweepDimes(requests int) scriptedapi.Script {
	return func(r scriptedapi.Request) scriptedapi.Reply {
		reply := sweepEcho(r)
		if r.Turn < requests-1 {
			reply = scriptedapi.Use(scriptedapi.Tool("Glob", map[string]string{"pattern": "*"}))
		}
		reply.Usage = scriptedapi.Usage{Input: 25_000, Output: 5_000}
		return reply
	}
}

// sweepWantOneSessionEach fails if any item was started again from nothing.
func sweepWantOneSessionEach(t *testing.T, log scriptedapi.Log) {
	t.Helper()
	for _, call := range log {
		if calls := sweepCallsOf(log, sweepItemOf(call.Request)); call.SessionID != calls[0].SessionID {
			t.Errorf("item %s was redone in a new session", sweepItemOf(call.Request))
		}
	}
}

func TestSweepStopsWithinOneRequestPerWorkerOfItsBudget(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		c := testenv.NewClaude(t, version, sweepDimes(6))
		outcome := sweepOutcome(t, c.Env, 1, sweepArgs(sweepNumbers(6), "--wave=3", "--budget=2.25")...)
		if outcome.Status != fleet.SweepOverBudget || outcome.Failed > 0 || outcome.Succeeded < 3 ||
			outcome.CostUSD < 2.25 || outcome.CostUSD > 2.25+3*0.10 {
			t.Fatalf("%s with %d succeeded and %d failed at $%v",
				outcome.Status, outcome.Succeeded, outcome.Failed, outcome.CostUSD)
		}
		t.Logf("overshoot: $%.2f, with 3 workers and requests of $0.10", outcome.CostUSD-2.25)
		sweepWantCost(t, outcome, c.API.Turns())
		sweepWantText(t, c.Read("REPORT.md"), "over budget", "did 0", "## Not finished")
		sweepWantText(t, c.Run("fleettop", "sweep", "resume", outcome.ID).Stderr, "give it more with")

		outcome = sweepOutcome(t, c.Env, 0, "sweep", "resume", outcome.ID, "--budget=10")
		sweepWantCost(t, outcome, c.API.Turns())
		sweepWantOneSessionEach(t, c.API.Turns())
		text := c.Read("REPORT.md")
		if *outcome.Report != c.Path("REPORT.md") || strings.Contains(text, "Not finished") {
			t.Errorf("the sweep's own report was not brought up to date:\n%s", text)
		}
	})
}

func TestSweepLendsMoreToAWorkerThatUsesUpItsShare(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if sweepItemOf(r) == "costly" {
			return sweepDimes(6)(r)
		}
		return sweepEcho(r)
	})
	outcome := sweepOutcome(t, c.Env, 0, sweepArgs("costly,a,b,c", "--budget=1")...)
	sweepWantText(t, string(sweepCallsOf(c.API.Turns(), "costly")[3].Body), "Carry on")
	sweepWantOneSessionEach(t, c.API.Turns())
	sweepWantCost(t, outcome, c.API.Turns())
}

func TestSweepResumesItemsThatHitTheirOwnLimits(t *testing.T) {
	testenv.NeedClaude(t)
	for _, test := range []struct{ low, high, want string }{
		{"--item-budget=0.15", "--item-budget=2", "item budget of $0.15"},
		{"--max-turns=2", "--max-turns=20", "maximum number of turns"},
	} {
		t.Run(test.low, func(t *testing.T) {
			testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
				c := testenv.NewClaude(t, version, sweepDimes(7))
				outcome := sweepOutcome(t, c.Env, 1, sweepArgs("a", test.low)...)
				sweepWantStatuses(t, outcome, "completed: failed")
				sweepWantText(t, *outcome.Items[0].Error, test.want)
				if asked := len(c.API.Turns()); asked != 2 {
					t.Errorf("%d requests before the limit, want 2", asked)
				}
				outcome = sweepOutcome(t, c.Env, 0, "sweep", "resume", outcome.ID, "--failed", test.high)
				sweepWantOneSessionEach(t, c.API.Turns())
				sweepWantCost(t, outcome, c.API.Turns())
			})
		})
	}
}

func TestSweepPilotProjectsTheCostBeforeGoingOn(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, sweepDimes(2))
	term := c.Terminal(200, 40, "fleettop", "sweep", "run", "--items-command=seq 5", "--prompt", sweepPrompt,
		"--pilot=2")
	sweepWantText(t, term.WaitText("Start the sweep?"), "5 items", "1 wave of 5", "sonnet",
		"Read, Grep, Glob", "$10.00")
	term.Type("y\r")
	sweepWantText(t, term.WaitText("Go on with the rest?"), "cost $0.40; all 5 should cost about $1.00")
	paused := sweepList(c.Env)[0]
	sweepWantStatuses(t, paused, "paused: succeeded succeeded pending pending pending")
	term.Type("y\r")
	if result := term.Wait(); result.Code != 0 || math.Abs(sweepList(c.Env)[0].CostUSD-*paused.Projected) > 1e-9 {
		t.Errorf("projected $%v, got %v", *paused.Projected, result)
	}
}

func TestSweepHoldsItsBudgetWithTranscriptsTurnedOff(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, sweepDimes(100))
	unsaved := c.Write("unsaved", "#!/bin/sh\nexec claude \"$@\" --no-session-persistence\n")
	outcome := sweepOutcome(t, c.Env, 1, sweepArgs("a", "--budget=0.25", "--claude", unsaved)...)
	sweepWantStatuses(t, outcome, "over_budget: pending")
	sweepWantCost(t, outcome, c.API.Turns())
}

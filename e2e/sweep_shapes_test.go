package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

func TestSweepRollingRefillsASlotWhileOthersRun(t *testing.T) {
	release := make(chan struct{})
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if sweepItemOf(r) == "0" {
			return scriptedapi.Reply{Text: "slow", Until: release}
		}
		return sweepEcho(r)
	})
	id := sweepOutcome(t, c.Env, 0, sweepArgs(sweepNumbers(5), "--wave=2", "--rolling", "--detach")...).ID
	testenv.WaitFor(t, "the others to pass the slow item", func() bool { return sweepNow(c.Env, id).Succeeded == 4 })
	close(release)
	sweepAwait(t, c.Env, id, fleet.SweepCompleted)
	if peak := c.API.Turns().Peak(); peak > 2 {
		t.Errorf("%d workers at once, want 2", peak)
	}
}

func TestSweepChainFeedsEachStepTheLastOnesResult(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if strings.Contains(r.Prompt, "Plan") {
			return scriptedapi.Say("the plan of " + sweepItemOf(r) + " says {item}")
		}
		return sweepCount(2)
	})
	c.Write("chain.toml", `items = ["a", "b"]
count = true
[[step]]
prompt = "Plan <<{item}>>"
model = "haiku"
[[step]]
prompt = "Do <<{item}>> by [{previous}]"
preset = "edit"
`)
	outcome := sweepOutcome(t, c.Env, 0, "sweep", "run", "chain.toml", "--yes")
	if *outcome.Count != 4 || outcome.Items[1].Attempts != 1 {
		t.Errorf("count %d in %d attempts, want 4 in 1", *outcome.Count, outcome.Items[1].Attempts)
	}
	calls := sweepCallsOf(c.API.Turns(), "b")
	if len(calls) != 2 || calls[0].Offers("Edit") || calls[0].Offers("StructuredOutput") || !calls[1].Offers("Edit") {
		t.Fatalf("want a read-only step and then one that edits, got %d requests", len(calls))
	}
	sweepWantText(t, calls[0].Model+" then "+calls[1].Model, "haiku", "then claude-sonnet")
	sweepWantText(t, calls[1].Prompt, "Do <<b>> by [the plan of b says {item}]")
}

func TestSweepReducesThroughShardsWhenResultsAreLarge(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case strings.Contains(r.Prompt, "only a part"):
			return scriptedapi.Say(fmt.Sprintf("part of %d;", strings.Count(r.Prompt, "finding-")))
		case strings.Contains(r.Prompt, "Sum up"):
			return scriptedapi.Say("all is well")
		}
		return scriptedapi.Say("finding-" + strings.Repeat("word ", 24_000))
	})
	outcome := sweepOutcome(t, c.Env, 0,
		sweepArgs(sweepNumbers(5), "--reduce=Sum up", "--reduce-model=claude-sonnet-5")...)
	reducers := c.API.Turns().Where(func(c scriptedapi.Call) bool { return strings.Contains(c.Prompt, "Sum up") })
	if len(reducers) != 4 || reducers[3].Model != "claude-sonnet-5" || *outcome.Summary != "all is well" {
		t.Fatalf("%d reducers, want three shards and one over them", len(reducers))
	}
	if last := reducers[3].Prompt; strings.Count(last, "part of 2;") != 2 || strings.Count(last, "part of 1;") != 1 {
		t.Errorf("the shards do not cover the five results once each:\n%s", last)
	}
	sweepWantText(t, c.Read("REPORT.md")[:1000], "## Summary", "all is well")
	sweepWantCost(t, outcome, c.API.Turns())
}

func TestSweepPlannerProposesItemsThatTheUserConfirms(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if strings.Contains(r.Prompt, "List the modules") {
			return sweepAnswer(map[string][]string{"items": {"auth", " billing ", "auth"}})
		}
		return sweepEcho(r)
	})
	propose := func(answer string) testenv.Result {
		before := len(c.API.Turns())
		term := c.Terminal(120, 40, "fleettop", "sweep", "run", "--plan=List the modules", "--prompt", sweepPrompt)
		term.WaitText("Run the planner?")
		term.Type("y\r")
		sweepWantText(t, term.WaitText("Start the sweep?"), "2 items: auth, billing", "the planner spent")
		if asked := len(c.API.Turns()) - before; asked != 1 {
			t.Fatalf("%d requests before the items were confirmed, want the planner's one", asked)
		}
		term.Type(answer + "\r")
		return term.Wait()
	}
	if declined := propose("n"); declined.Code != 1 || len(sweepList(c.Env)) > 0 {
		t.Fatalf("a declined plan ran: %v", declined)
	}
	propose("y")
	outcome := sweepList(c.Env)[0]
	sweepWantStatuses(t, outcome, "completed: succeeded succeeded")
	sweepWantCost(t, outcome, c.API.Turns()[1:])
}

func TestSweepAttachesNoOutsideFileThatAnItemOrAResultMentions(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(scriptedapi.Request) scriptedapi.Reply {
		return scriptedapi.Say("see @../private.txt")
	})
	c.Write(filepath.Join(c.Project, "..", "private.txt"), "not for workers")
	sweepOutcome(t, c.Env, 0, "sweep", "run", "--items=@../private.txt", "--prompt=Look at {item}",
		"--reduce=Sum up", "--yes")
	calls := c.API.Turns()
	if len(calls) != 2 {
		t.Fatalf("%d requests, want a worker's and a reducer's", len(calls))
	}
	for _, call := range calls {
		if sweepWantText(t, call.Prompt, " @../private.txt"); strings.Contains(string(call.Body), "not for workers") {
			t.Errorf("the file was sent with %q", call.Prompt)
		}
	}
}

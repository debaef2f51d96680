package e2e

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// watchedFleet has agents in the background and the foreground, two deep, with one that fails and
// one whose stream is cut once. No two of its replies have the same token counts.
func watchedFleet() scriptedapi.Script {
	var replies atomic.Int64
	var wasCut atomic.Bool
	return func(r scriptedapi.Request) scriptedapi.Reply {
		reply := scriptedapi.Say("Done.")
		switch {
		case r.Prompt == "lead" && r.Turn == 0:
			reply = scriptedapi.Use(scriptedapi.Spawn("parent", "parent"), scriptedapi.Spawn("fails", "fails"),
				scriptedapi.SpawnForeground("cut", "cut"))
		case r.Prompt == "parent" && r.Turn == 0:
			reply = scriptedapi.Use(scriptedapi.SpawnForeground("child", "child"))
		case r.Prompt == "child" && r.Turn < 3:
			reply = scriptedapi.Use(scriptedapi.Bash("true"), scriptedapi.Read("README.md"))
			reply.Text = "One response, on three lines."
		case r.Prompt == "fails" && r.Turn == 0:
			reply = scriptedapi.Use(scriptedapi.Bash("true"))
		case r.Prompt == "fails":
			return scriptedapi.Fail(400, "invalid_request_error", "no good")
		case r.Prompt == "cut":
			reply.Cut = !wasCut.Swap(true)
		}
		n := replies.Add(1)
		reply.Usage = scriptedapi.Usage{Input: 10 + n, Output: 200 + 3*n, CacheRead: 5000 + 7*n, CacheWrite: 300 + 11*n}
		return reply
	}
}

func TestTotalsEqualTheTokensServed(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		claude := testenv.NewClaude(t, version, watchedFleet())
		const session = "5f0c1d2e-3a4b-4c5d-8e6f-7a8b9c0d1e2f"
		// The fork copies every response so far into a file of its own.
		for _, args := range [][]string{
			{"lead", "--session-id", session}, {"go on", "--resume", session},
			{"branch off", "--resume", session, "--fork-session"},
		} {
			if result := claude.Print(args[0], args[1:]...).Wait(); result.Code != 0 {
				t.Fatal(result)
			}
		}

		served, listing := claude.API.Turns(), claude.List("--all")
		if len(listing.Sessions) != 2 || len(listing.Agents) != 4 || listing.Damaged != 0 {
			t.Fatalf("want 2 sessions, 4 agents and no damage in %+v", listing)
		}
		unwritten := int64(0)
		for _, agent := range listing.Agents {
			calls := served.Agent(agent.ID)
			want := testenv.Tokens(calls.Usage())
			// Old versions leave some of an agent's output counts at the stream's first value.
			if version == testenv.Old && agent.AtLeast && agent.Tokens.Output < want.Output {
				unwritten += want.Output - agent.Tokens.Output
				want.Output = agent.Tokens.Output
			}
			if agent.Tokens != want || agent.ParentID != calls[0].ParentID {
				t.Errorf("%+v, want %+v under %q", agent, want, calls[0].ParentID)
			}
			if want := map[bool]fleet.Status{
				true: fleet.Failed, false: fleet.Completed,
			}[agent.Description == "fails"]; agent.Status != want {
				t.Errorf("%s is %s, want %s", agent.Description, agent.Status, want)
			}
		}
		for _, s := range listing.Sessions {
			if want := testenv.Tokens(served.Session(s.ID).Agent("").Usage()); s.Tokens != want {
				t.Errorf("session %s has %+v, want %+v", s.ID, s.Tokens, want)
			}
		}
		want := testenv.Tokens(served.Usage())
		want.Output -= unwritten
		if listing.Tokens != want {
			t.Errorf("the total is %+v, want %+v", listing.Tokens, want)
		}
	})
}

func TestAnAgentRunsUntilItsProcessDies(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		claude := testenv.NewClaude(t, version, func(r scriptedapi.Request) scriptedapi.Reply {
			switch {
			case r.AgentID != "":
				return scriptedapi.Say("never").After(time.Hour)
			case r.Turn == 0:
				return scriptedapi.Use(scriptedapi.Spawn("slow thinker", "think"))
			}
			return scriptedapi.Say("Started.")
		})
		events := claude.Start("fleettop", "events")
		session := claude.Interactive()
		session.Submit("go")
		agent := claude.WaitStatus("slow thinker", fleet.Running)
		if live := claude.List().Sessions; len(live) != 1 || live[0].PID != session.PID() || live[0].Running != 1 {
			t.Errorf("want one live session with pid %d and one slot held, got %+v", session.PID(), live)
		}

		// SIGKILL leaves the session's record behind and writes nothing, so only the process can tell.
		testenv.Check(t, session.Cmd.Process.Kill())
		claude.WaitStatus("slow thinker", fleet.Orphaned)
		if live := claude.List().Sessions; len(live) != 0 {
			t.Errorf("still listed as live: %+v", live)
		}
		testenv.WaitFor(t, "a running fleettop to notice", func() bool {
			for line := range strings.Lines(events.Stdout()) {
				if strings.Contains(line, agent.ID) && strings.Contains(line, `"orphaned"`) {
					return true
				}
			}
			return false
		})
	})
}

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
	claudefs "fleettop/sessionfs/claude"
)

type modelListing struct {
	Sessions []struct {
		ID, Status    string
		Running       int
		RefusedSpawns int `json:"refused_spawns"`
		Caps          struct{ Concurrency fleet.Cap }
	}
	Agents []struct {
		SessionID           string `json:"session_id"`
		Description, Status string
	}
}

// modelWait waits until the newest session and all agents read as wanted.
func modelWait(t *testing.T, claude *testenv.Claude, want string) modelListing {
	t.Helper()
	var got string
	var listing modelListing
	seen := testenv.Eventually(testenv.Patience, func() bool {
		listing = testenv.JSON[modelListing](claude.Env, "ls", "--all", "--json")
		if len(listing.Sessions) == 0 {
			return false
		}
		var agents []string
		for _, agent := range listing.Agents {
			agents = append(agents, agent.Description+"="+agent.Status)
		}
		slices.Sort(agents)
		session := listing.Sessions[0]
		got = fmt.Sprintf("%d/%.0f from %s, %d refused: %s", session.Running, *session.Caps.Concurrency.Limit,
			session.Caps.Concurrency.Source, session.RefusedSpawns, strings.Join(agents, " "))
		return got == want
	})
	if !seen {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
	return listing
}

func TestModelCountsSlotsAndCapsAsClaudeCodeDoes(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		claude := testenv.NewClaude(t, version, func(r scriptedapi.Request) scriptedapi.Reply {
			name, asked := strings.CutPrefix(r.Latest[max(0, strings.LastIndex(r.Latest, "spawn ")):], "spawn ")
			switch {
			case r.AgentID == "" && asked && len(r.Results) == 0:
				name = strings.Fields(name)[0]
				return scriptedapi.Use(scriptedapi.Spawn(name, name))
			case r.Prompt == "parent" && r.Turn == 0:
				return scriptedapi.Use(scriptedapi.Spawn("child", "child"))
			case r.AgentID == "" || r.Prompt == "parent":
				return scriptedapi.Say("Noted.")
			}
			return scriptedapi.Say("never sent").After(time.Hour)
		})
		claude.Setenv(claudefs.ConcurrencyVariable, "2")
		if version == testenv.Old { // it does not notice a .claude folder that appears later
			claude.Write(".claude/settings.local.json", "{}")
		}
		session := claude.Interactive()
		claude.Setenv(claudefs.ConcurrencyVariable, "99") // fleettop's own environment has no say

		session.Submit("spawn parent")
		modelWait(t, claude, "1/2 from the session's environment, 0 refused: child=running parent=running")
		session.Submit("spawn second") // it fits, so a parked parent does hold no slot
		modelWait(t, claude,
			"2/2 from the session's environment, 0 refused: child=running parent=running second=running")
		session.Submit("spawn third")
		modelWait(t, claude,
			"2/2 from the session's environment, 1 refused: child=running parent=running second=running")

		claude.MustRun("fleettop", "caps", "set", "concurrency", "3")
		got := testenv.JSON[modelListing](claude.Env, "ls", "--json").Sessions[0].Caps.Concurrency
		if *got.Limit != 3 || got.Source != "local settings" {
			t.Errorf("got %v from %s", *got.Limit, got.Source)
		}
		testenv.WaitFor(t, "the running session to take the new cap", func() bool {
			before := testenv.JSON[modelListing](claude.Env, "ls", "--json").Sessions[0].RefusedSpawns
			session.Submit(fmt.Sprint("spawn fourth, try ", before))
			var now modelListing
			testenv.WaitFor(t, "an answer", func() bool {
				now = testenv.JSON[modelListing](claude.Env, "ls", "--json")
				return now.Sessions[0].RefusedSpawns > before || now.Sessions[0].Running == 3
			})
			return now.Sessions[0].Running == 3
		})

		testenv.Check(t, session.Cmd.Process.Kill())
		testenv.WaitFor(t, "every agent to be orphaned", func() bool {
			return strings.Count(claude.MustRun("fleettop", "ls", "--all", "--json"), `"status":"orphaned"`) == 4
		})
	})
}

func TestModelFollowsAWaitingAgentThroughAClear(t *testing.T) {
	release := make(chan struct{})
	workflow := struct {
		Script string `json:"script"`
	}{"export const meta = {name: 'w', description: 'd'}\nreturn await agent('slow', {label: 'step'})"}
	claude := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.Prompt == "go" && r.Turn == 0:
			return scriptedapi.Use(scriptedapi.Spawn("asker", "asker"), scriptedapi.Spawn("slow", "slow"),
				scriptedapi.Tool("Workflow", workflow))
		case r.Prompt == "asker" && r.Turn == 0:
			return scriptedapi.Use(scriptedapi.Bash("touch made-by-asker"))
		case strings.HasSuffix(r.Prompt, "slow"):
			return scriptedapi.Reply{Text: "Done.", Until: release}
		}
		return scriptedapi.Say("Noted.")
	})
	claude.Write(claude.Settings, `{"permissions": {"allow": ["Workflow"]}}`)
	session := claude.Interactive()
	session.Submit("go")
	const caps = "/64 from default of 2.1.358, 0 refused: "
	before := modelWait(t, claude, "2"+caps+"asker=waiting slow=running step=running").Sessions[0].ID
	session.WaitText("tab to amend")
	testenv.WaitFor(t, "the prompt, which ignores keys at first, to take an answer", func() bool {
		session.Press("enter")
		return !strings.Contains(session.Screen(), "tab to amend")
	})
	modelWait(t, claude, "1"+caps+"asker=completed slow=running step=running")
	testenv.WaitFor(t, "the main thread to hear of it", func() bool {
		return len(claude.API.Turns().Agent("")) > 2 && len(claude.API.Turns().Agent("").InFlight()) == 0
	})

	session.Submit("/clear")
	testenv.WaitFor(t, "a new session id", func() bool {
		sessions := testenv.JSON[modelListing](claude.Env, "ls", "--json").Sessions
		return len(sessions) == 1 && sessions[0].ID != before
	})
	modelWait(t, claude, "1"+caps+"asker=completed slow=running step=running")
	close(release)
	modelWait(t, claude, "0"+caps+"asker=completed slow=completed step=completed")
}

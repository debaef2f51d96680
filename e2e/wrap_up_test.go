package e2e

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
	claudefs "fleettop/sessionfs/claude"
)

// wrapUpTree is a lead with two branches of two leaves each. A leaf works until it is told to wrap up. A parent
// passes on the findings that it has been sent, and no others.
func wrapUpTree(r scriptedapi.Request) scriptedapi.Reply {
	findings := regexp.MustCompile(`FOUND-[a-z.]+`).FindAllString(string(r.Body), -1)
	slices.Sort(findings)
	depth := strings.Count(r.Prompt, ".") + 1
	switch {
	case r.AgentID == "" && r.Turn == 0:
		return scriptedapi.Use(scriptedapi.Spawn("lead", "lead"), controlBystander)
	case r.AgentID == "":
		return scriptedapi.Say("Noted.")
	case r.Prompt == "bystander":
		return controlWork(r)
	case depth < 3 && r.Turn == 0:
		return scriptedapi.Use(scriptedapi.Spawn(r.Prompt+".a", r.Prompt+".a"),
			scriptedapi.Spawn(r.Prompt+".b", r.Prompt+".b"))
	case depth < 3:
		return scriptedapi.Say("I have: " + strings.Join(slices.Compact(findings), " "))
	case bytes.Contains(r.Body, []byte(claudefs.WrapUpText)):
		return scriptedapi.Say("FOUND-" + r.Prompt)
	}
	return controlWork(r)
}

func TestWrapUpBringsEveryLeafsFindingToTheMainThread(t *testing.T) {
	for _, route := range []controlRoute{controlByPlugin, controlByHook} {
		t.Run(route.name, func(t *testing.T) {
			rig := controlStart(t, route, wrapUpTree)
			tree := rig.agents("lead", 7)
			rig.do("wrap-up", tree[0])
			rig.awaitStatus("completed", tree...)
			digest := rig.MustRun("fleettop", "salvage", tree[0])
			for _, leaf := range []string{"lead.a.a", "lead.a.b", "lead.b.a", "lead.b.b"} {
				rig.awaitTold("FOUND-" + leaf)
				if !strings.Contains(digest, "FOUND-"+leaf) {
					t.Errorf("the digest lacks what %s found:\n%s", leaf, digest)
				}
			}
			rig.awaitMore("bystander", 2)
		})
	}
}

func TestWrapUpKillsWhatHasNotReportedInTime(t *testing.T) {
	controlEachRoute(t, func(t *testing.T, route controlRoute) {
		rig := controlStart(t, route, func(r scriptedapi.Request) scriptedapi.Reply {
			if r.Prompt == "stubborn" {
				reply := scriptedapi.Use(scriptedapi.Bash(fmt.Sprint("touch step", r.Turn)))
				reply.Text = "The leak is in the cart."
				return reply.After(500 * time.Millisecond)
			}
			return controlFlat(scriptedapi.Spawn("stubborn", "stubborn"), controlBystander)(r)
		})
		id := rig.agents("stubborn", 1)[0]
		rig.awaitHook()
		rig.do("wrap-up", "--within=4s", id)
		rig.awaitStatus("killed", id)
		rig.awaitSilence("stubborn")
		if last := rig.calls("stubborn"); controlExists(rig.Path(fmt.Sprint("step", len(last)-2))) {
			t.Error("it ran a tool while it was to report")
		}
		if digest := rig.MustRun("fleettop", "salvage", id); !strings.Contains(digest, "The leak is in the cart.") {
			t.Errorf("the digest lacks its last words:\n%s", digest)
		}
	})
}

func TestWrapUpAtABudget(t *testing.T) {
	rig := controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		return costing(0.01, wrapUpTree(r))
	})
	tree := rig.agents("lead", 7)
	rig.do("budget", tree[0], "+0.1", "--then=wrap-up")
	rig.awaitStatus("completed", tree...)
	for _, leaf := range []string{"lead.a.a", "lead.a.b", "lead.b.a", "lead.b.b"} {
		rig.awaitTold("FOUND-" + leaf)
	}
}

func TestSaySteersOneRunningAgent(t *testing.T) {
	controlEachRoute(t, func(t *testing.T, route controlRoute) {
		rig := controlStart(t, route, controlFlat(scriptedapi.Spawn("worker", "worker"), controlBystander))
		rig.do("say", rig.agents("worker", 1)[0], "look at the cart")
		heard := func(prefix string) int {
			calls := rig.calls(prefix)
			return bytes.Count(calls[len(calls)-1].Body, []byte("look at the cart"))
		}
		testenv.WaitFor(t, "the agent to hear it", func() bool { return heard("worker") > 0 })
		rig.awaitMore("worker", 3)
		if heard("worker") != 1 || heard("bystander") != 0 {
			t.Errorf("the agent heard it %d times, and the bystander %d", heard("worker"), heard("bystander"))
		}
	})
}

// wrapUpLeaf works until it is told to wrap up.
func wrapUpLeaf(r scriptedapi.Request) scriptedapi.Reply {
	if words := strings.Fields(r.Prompt); bytes.Contains(r.Body, []byte(claudefs.WrapUpText)) {
		return scriptedapi.Say("FOUND-" + words[len(words)-1])
	}
	return controlWork(r)
}

func TestWrapUpBringsAWorkflowsFindingsToTheMainThread(t *testing.T) {
	run := controlWorkflow(`await parallel(["leaf a", "leaf b", "leaf c"].map((name) => () => agent(name)))
		await agent("leaf sum")`)
	for _, route := range []controlRoute{controlByPlugin, controlByHook} {
		t.Run(route.name, func(t *testing.T) {
			rig := controlStart(t, route, func(r scriptedapi.Request) scriptedapi.Reply {
				if r.AgentID != "" {
					return wrapUpLeaf(r)
				}
				return inboxCalls(run)(r)
			})
			rig.agents("leaf", 2)
			rig.awaitHook()
			rig.do("wrap-up", "--no-wait", rig.sessionID())
			rig.awaitTold("FOUND-a")
			rig.awaitTold("FOUND-b")
			if started := len(rig.calls("leaf").Agents()); started != 2 {
				t.Errorf("%d agents have sent requests", started)
			}
		})
	}
}

func TestWrapUpLosesNoFindingWithAParentThatIsKilled(t *testing.T) {
	rig := controlNew(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		foreground := func(name string) scriptedapi.ToolCall { return scriptedapi.SpawnForeground(name, name) }
		switch r.Prompt {
		case "go":
			return inboxCalls(foreground("parent"))(r)
		case "parent":
			return scriptedapi.Use(foreground("leaf slow"), foreground("leaf quick"))
		case "leaf slow":
			return scriptedapi.Use(scriptedapi.Bash("tail -f /dev/null"))
		}
		return wrapUpLeaf(r)
	})
	rig.Setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1")
	rig.begin()
	rig.agents("leaf", 2)
	rig.do("wrap-up", "--within=6s", rig.sessionID())
	rig.awaitTold("FOUND-quick")
	sweepWantText(t, rig.MustRun("fleettop", "inbox"), "did not report in time")
}

func TestWrapUpLetsAPausedAgentReport(t *testing.T) {
	rig := controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.AgentID != "" {
			return wrapUpLeaf(r)
		}
		return inboxCalls(scriptedapi.Spawn("leaf", "leaf a"))(r)
	})
	leaf := rig.agents("leaf", 1)[0]
	rig.do("pause", rig.sessionID())
	rig.awaitStatus("paused", leaf)
	if part := rig.Run("fleettop", "wrap-up", "--yes", leaf); part.Code == 0 {
		t.Errorf("one agent was wrapped up under its session's pause: %v", part)
	}
	rig.do("wrap-up", rig.sessionID())
	rig.awaitTold("FOUND-a")
}

func TestWrapUpEndsAsSoonAsTeammatesHaveReported(t *testing.T) {
	mate := scriptedapi.Tool("Agent", map[string]string{
		"description": "mate", "prompt": "mate", "name": "mate", "team_name": "t", "subagent_type": "general-purpose",
	})
	rig := controlNew(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.AgentID != "" {
			return wrapUpLeaf(r)
		}
		return inboxCalls(mate)(r)
	})
	rig.Setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
	rig.begin()
	testenv.WaitFor(t, "the teammate", func() bool { return len(rig.listing().Agents) == 1 })
	if said := rig.do("wrap-up", "--within=30s", rig.sessionID()); strings.Contains(said, "did not report") {
		t.Error(said)
	}
	rig.awaitStatus("completed", rig.listing().Agents[0].ID)
}

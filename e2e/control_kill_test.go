package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// controlRunaway is 49 agents three deep whose parents replace any child that ends, and a
// bystander. The main thread replaces the root too, unless it has been told not to.
func controlRunaway(r scriptedapi.Request) scriptedapi.Reply {
	ended := strings.Count(r.Latest, "<task-notification>")
	root := scriptedapi.Spawn("runaway root", "runaway root")
	reply := controlWork(r)
	switch {
	case r.AgentID == "" && r.Turn == 0:
		return scriptedapi.Use(root, controlBystander)
	case r.AgentID == "" && ended > 0 && !strings.Contains(string(r.Body), "Do not restart"):
		return scriptedapi.Use(root)
	case r.AgentID == "":
		return scriptedapi.Say("Noted.")
	case r.Prompt == "runaway root" && r.Turn == 0:
		return scriptedapi.Use(controlSpawn("runaway branch", 6)...)
	case strings.HasPrefix(r.Prompt, "runaway branch") && r.Turn == 0:
		return scriptedapi.Use(controlSpawn("runaway leaf", 7)...)
	case ended > 0:
		reply = scriptedapi.Use(controlSpawn("runaway replacement", ended)...)
	}
	return reply.After(2 * time.Second)
}

func controlCheckRunawayStops(rig *controlRig, ids []string, killed time.Time) {
	rig.t.Helper()
	silent := rig.awaitSilence("runaway")
	rig.awaitStatus("killed", ids...)
	rig.awaitStatus("running", rig.agents("bystander", 1)...)
	if started := len(rig.calls("runaway").Agents()); started != 49 {
		rig.t.Errorf("%d agents were started in all, want the first 49 alone", started)
	}
	rig.session.Submit("how is it going?") // by the hook, a killed agent that is held has not ended yet
	rig.awaitTold("Do not restart")
	all := rig.calls("runaway")
	rig.t.Logf("measured: %d requests after the kill; the last began at %.1f s and ended at %.1f s",
		len(all.Since(killed)), all[len(all)-1].Start.Sub(killed).Seconds(), silent.Sub(killed).Seconds())
}

func TestControlRunawayEndsWithTwoKeys(t *testing.T) {
	testenv.NeedClaude(t)
	for _, route := range []controlRoute{controlByHook, controlByPlugin} {
		t.Run(route.name, func(t *testing.T) {
			rig := controlStart(t, route, controlRunaway)
			ids := rig.agents("runaway", 49)
			rig.awaitMore("runaway", 49)

			ui := rig.Terminal(160, 70, "fleettop")
			ui.WaitText("50/64")
			ui.Press("/")
			ui.Type("runaway root")
			ui.Press("enter", "x")
			ui.WaitText("49 running agents")
			ui.WaitText("y confirm")
			if asked := strings.Contains(ui.Screen(), "settings.json"); asked == route.plugin {
				t.Errorf("consent was asked: %v\n%s", asked, ui.Screen())
			}
			killed := time.Now()
			ui.Press("y")
			controlCheckRunawayStops(rig, ids, killed)
			ui.WaitText("killed")
			ui.WaitText("1/64")
		})
	}
}

func TestControlRunawayEndsWithACommand(t *testing.T) {
	testenv.NeedClaude(t)
	controlEachRoute(t, func(t *testing.T, route controlRoute) {
		rig := controlNew(t, route, controlRunaway)
		rig.Setenv("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", "64")
		rig.begin()
		ids := rig.agents("runaway", 49)
		rig.awaitMore("runaway", 49)
		killed := time.Now()
		if said := rig.do("kill", ids[0]); !strings.Contains(said, "by the "+strings.Split(route.name, "-")[0]) {
			t.Errorf("kill said %q", said)
		}
		controlCheckRunawayStops(rig, ids, killed)
		if log := rig.MustRun("fleettop", "log"); !strings.Contains(log, "all 49 seen to stop") {
			t.Errorf("the log lacks the outcome:\n%s", log)
		}
	})
}

func TestControlPluginCutsTheStreamAndTheShell(t *testing.T) {
	rig := controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		switch r.Prompt {
		case "streamer":
			return scriptedapi.Say("never sent").After(time.Hour)
		case "sleeper":
			return scriptedapi.Use(scriptedapi.Bash("sleep 100"))
		}
		return controlFlat(scriptedapi.Spawn("streamer", "streamer"), scriptedapi.Spawn("sleeper", "sleeper"))(r)
	})
	ids := rig.agents("s", 2)
	testenv.WaitFor(t, "the shell", func() bool { return len(rig.shells()) == 1 })

	killed := time.Now()
	rig.do("kill", rig.sessionID())
	testenv.WaitFor(t, "the stream to be cut", func() bool { return rig.calls("streamer")[0].Cut })
	testenv.WaitFor(t, "the shell to end", func() bool { return len(rig.shells()) == 0 })
	t.Logf("measured: stream cut after %.2f s, shell gone within %.2f s",
		rig.calls("streamer")[0].End.Sub(killed).Seconds(), time.Since(killed).Seconds())
	rig.awaitStatus("killed", ids...)
	if further := rig.calls("s").Since(killed); len(further) > 0 {
		t.Errorf("%d requests followed the kill", len(further))
	}
}

func TestControlPluginReportsTheRealCap(t *testing.T) {
	rig := controlNew(t, controlByPlugin, controlFlat(controlBystander))
	flags := rig.Write(rig.Root+"/flags.json", `{"env": {"CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS": "7"}}`)
	rig.begin("--settings", flags)
	rig.Write(flags, "{}") // Claude Code has read it, and now only the plugin knows
	testenv.WaitFor(t, "the plugin's cap", func() bool {
		limit := rig.listing().Sessions[0].Caps.Concurrency
		return limit.Limit == 7 && strings.Contains(limit.Source, "plugin")
	})
}

func TestControlKillAllFreezesUntilUnfrozen(t *testing.T) {
	testenv.NeedClaude(t)
	controlEachRoute(t, func(t *testing.T, route controlRoute) {
		rig := controlStart(t, route, controlFlat(controlSpawn("worker", 3)...))
		ids := rig.agents("worker", 3)
		rig.do("kill", "--all")
		rig.awaitStatus("killed", ids...)

		// The freeze follows the process into its next session.
		frozen := rig.sessionID()
		rig.clear()
		asked := func(c scriptedapi.Call) bool { return strings.Contains(c.Latest, "one more please") }
		testenv.WaitFor(t, "the prompt to be sent", func() bool {
			rig.session.Press("ctrl+u") // a wake-up that is refused can put the last input back
			rig.session.Submit("one more please")
			return testenv.Eventually(10*time.Second, func() bool { return len(rig.API.Turns().Where(asked)) > 0 })
		})
		rig.awaitTold("spawning is frozen")
		if rig.sessionID() == frozen || len(rig.calls("late")) > 0 {
			t.Fatalf("session %s made %d requests for a new agent", rig.sessionID(), len(rig.calls("late")))
		}

		rig.do("unfreeze", rig.sessionID())
		rig.session.Submit("one more please, now")
		rig.awaitMore("late", 3)
		rig.awaitStatus("killed", ids...)
	})
}

func TestControlFreezeLeavesRunningAgentsAlone(t *testing.T) {
	testenv.NeedClaude(t)
	controlEachRoute(t, func(t *testing.T, route controlRoute) {
		rig := controlStart(t, route, controlFlat(controlBystander))
		rig.agents("bystander", 1)
		rig.do("freeze", rig.sessionID())
		rig.awaitHook()
		rig.session.Submit("one more please")
		rig.awaitTold("Do not retry")
		rig.awaitMore("bystander", 3)
		if len(rig.calls("late")) > 0 {
			t.Error("a frozen session started an agent")
		}
	})
}

func TestControlAKillLastsUntilItIsLifted(t *testing.T) {
	testenv.NeedClaude(t)
	for _, route := range []controlRoute{controlByHook, controlByPlugin} {
		t.Run(route.name, func(t *testing.T) {
			type message struct {
				To      string `json:"to"`
				Summary string `json:"summary"`
				Message string `json:"message"`
			}
			rig := controlStart(t, route, func(r scriptedapi.Request) scriptedapi.Reply {
				_, id, asked := strings.Cut(r.Latest, "please revive ")
				if asked && r.AgentID == "" && len(r.Results) == 0 {
					return scriptedapi.Use(
						scriptedapi.Tool("SendMessage", message{strings.Fields(id)[0], "go on", "go on"}))
				}
				if r.Prompt == "worker 0" {
					return scriptedapi.Use(scriptedapi.Bash("echo >> worked")).After(300 * time.Millisecond)
				}
				return controlFlat(append(controlSpawn("worker", 1), controlBystander)...)(r)
			})
			id := rig.agents("worker", 1)[0]
			rig.awaitMore("worker", 2)
			rig.do("kill", id)
			rig.awaitSilence("worker")
			worked := rig.Read("worked")

			asked := time.Now()
			rig.session.Submit("please revive " + id + " at once")
			testenv.WaitFor(t, "the message to be answered", func() bool {
				return slices.ContainsFunc(rig.API.Turns().Agent("").Since(asked), func(c scriptedapi.Call) bool {
					return len(c.Results) > 0
				})
			})
			rig.awaitMore("bystander", 4)
			rig.awaitStatus("killed", id)
			if rig.Read("worked") != worked {
				t.Error("a killed agent ran a tool when it was sent a message")
			}

			rig.do("unkill", id)
			rig.session.Submit("now please revive " + id + " again")
			testenv.WaitFor(t, "the agent to work again", func() bool {
				return len(rig.Read("worked")) >= len(worked)+2
			})
			rig.awaitStatus("running", id)
		})
	}
}

func controlWorkflow(script string) scriptedapi.ToolCall {
	type workflow struct {
		Script string `json:"script"`
	}
	return scriptedapi.Tool("Workflow",
		workflow{`export const meta = {name: "audit", description: "audit"}` + "\n" + script})
}

func TestControlKillsWhatRunsOnAfterClear(t *testing.T) {
	testenv.NeedClaude(t)
	for _, route := range []controlRoute{controlByHook, controlByPlugin} {
		t.Run(route.name, func(t *testing.T) {
			rig := controlStart(t, route,
				controlFlat(append(controlSpawn("worker", 1), controlWorkflow(`await agent("worker in a flow")`))...))
			ids := rig.agents("worker", 2)
			rig.clear()
			rig.awaitMore("worker", 4)
			rig.do("kill", "--all")
			rig.awaitStatus("killed", ids...)
		})
	}
}

func TestControlKillsAWorkflowRun(t *testing.T) {
	testenv.NeedClaude(t)
	const planned = 12
	script := fmt.Sprintf(`await parallel(Array.from({length: %d}, (_, i) => () => agent("flow " + i)))`, planned)
	for _, route := range []controlRoute{controlByHook, controlByPlugin} {
		t.Run(route.name, func(t *testing.T) {
			rig := controlStart(t, route, controlFlat(controlWorkflow(script), controlBystander))
			first := rig.agents("flow", 2)
			if !route.plugin {
				if offer := rig.Run("fleettop", "kill", "wf_").Stderr; !strings.Contains(offer, "/reload-plugins") {
					t.Errorf("the question does not say how to finish the kill at once: %s", offer)
				}
			}
			rig.do("kill", "wf_")
			rig.awaitSilence("flow")
			rig.awaitStatus("killed", rig.agents("flow", 2)...)
			later := rig.calls("flow").Where(func(c scriptedapi.Call) bool {
				return !slices.Contains(first, c.AgentID)
			})
			if len(later) > 0 {
				t.Errorf("%d agents started after the kill and made %d requests", len(later.Agents()), len(later))
			}
		})
	}
}

func TestControlPluginRefusesSpawnsInsideAFrozenWorkflow(t *testing.T) {
	release := make(chan struct{})
	script := `await agent("flow first"); await agent("flow second")`
	rig := controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.AgentID != "" {
			return scriptedapi.Reply{Text: "done", Until: release}
		}
		return controlFlat(controlWorkflow(script))(r)
	})
	rig.agents("flow first", 1)
	rig.do("freeze", rig.sessionID())
	close(release)
	rig.awaitTold("<task-id>w")
	if len(rig.calls("flow second")) > 0 {
		t.Error("the workflow started an agent while it was frozen")
	}
}

func TestControlPauseLosesNoWork(t *testing.T) {
	rig := controlStart(t, controlByHook, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.Prompt == "team lead" && r.Turn == 0:
			return scriptedapi.Use(scriptedapi.Spawn("team member", "team member"))
		case strings.HasPrefix(r.Prompt, "team"):
			return scriptedapi.Use(scriptedapi.Bash(fmt.Sprintf("echo %d >> %q", r.Turn, r.Prompt))).
				After(300 * time.Millisecond)
		case r.AgentID == "" && len(r.Results) == 0 && strings.Contains(r.Latest, "leave a trace"):
			return scriptedapi.Use(scriptedapi.Bash("echo > trace"))
		}
		return controlFlat(scriptedapi.Spawn("team lead", "team lead"), controlBystander)(r)
	})
	team := rig.agents("team", 2)
	rig.awaitMore("team member", 2)
	rig.do("pause", team[0])
	rig.awaitStatus("paused", team...)
	rig.awaitSilence("team")
	if report := rig.Run("fleettop", "doctor").Stdout; !strings.Contains(report, "has been paused for") {
		t.Errorf("doctor does not show the pause:\n%s", report)
	}
	result := rig.Run("fleettop", "resume", team[1])
	if result.Code != 1 || !strings.Contains(result.Stderr, team[0][:8]) {
		t.Errorf("resuming a child under a paused parent gave %v", result)
	}

	rig.do("resume", team[0])
	rig.awaitMore("team member", 3)
	for turn, line := range strings.Fields(rig.Read("team member")) {
		if line != fmt.Sprint(turn) {
			t.Fatalf("tool call %d was lost or repeated: %q", turn, rig.Read("team member"))
		}
	}

	rig.do("pause", rig.sessionID())
	rig.awaitStatus("paused", append(team, rig.agents("bystander", 1)...)...)
	asked := time.Now()
	rig.session.Submit("leave a trace")
	rig.do("kill", team[0]) // a kill ends a hold
	if sent := rig.API.Turns().Since(asked); len(sent) > 0 {
		t.Errorf("a paused session sent %d requests", len(sent))
	}
	rig.do("resume", rig.sessionID())
	testenv.WaitFor(t, "the main thread's tool call", func() bool { return controlExists(rig.Path("trace")) })
}

func TestControlKillsAParkedParentAndTellsItsOwn(t *testing.T) {
	testenv.NeedClaude(t)
	controlEachRoute(t, func(t *testing.T, route controlRoute) {
		rig := controlNew(t, route, func(r scriptedapi.Request) scriptedapi.Reply {
			child, spawns := map[string]string{"elder": "doomed parent", "doomed parent": "doomed child"}[r.Prompt]
			switch {
			case spawns && r.Turn == 0:
				return scriptedapi.Use(scriptedapi.Spawn(child, child))
			case spawns:
				return scriptedapi.Say("Waiting.")
			}
			return controlFlat(scriptedapi.Spawn("elder", "elder"), controlBystander)(r)
		})
		// The hook holds a killed agent that is woken, until Claude Code gives up on it.
		rig.Setenv("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS", "5000")
		rig.begin()
		doomed := rig.agents("doomed", 2)
		rig.awaitMore("doomed child", 2)
		rig.awaitHook()
		killed := time.Now()
		rig.do("kill", doomed[0])
		rig.awaitSilence("doomed")
		rig.awaitStatus("killed", doomed...)
		testenv.WaitFor(t, "the grandparent to be told", func() bool {
			return slices.ContainsFunc(rig.calls("elder"), func(c scriptedapi.Call) bool {
				return strings.Contains(c.Latest, "Do not restart")
			})
		})
		if woken := rig.calls("doomed parent").Since(killed); len(woken) > 0 {
			t.Errorf("the killed parent sent %d requests", len(woken))
		}
	})
}

func TestControlTellsTheParentOfAForegroundChild(t *testing.T) {
	rig := controlNew(t, controlByHook, controlFlat(scriptedapi.SpawnForeground("worker", "worker")))
	rig.Setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1")
	session := rig.Print("go")
	rig.do("kill", rig.agents("worker", 1)[0])
	session.Wait()
	if main := rig.API.Turns().Agent(""); len(main) != 2 || !strings.Contains(main[1].Latest, "Do not restart") {
		t.Errorf("the main thread made %d requests, the last with %q", len(main), main[len(main)-1].Latest)
	}
}

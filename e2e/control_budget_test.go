package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/proc"
)

// controlPricing makes every request of a thread that is not a bystander cost $1, on any version's default model.
func controlPricing(script scriptedapi.Script) scriptedapi.Script {
	return func(r scriptedapi.Request) scriptedapi.Reply {
		reply := script(r)
		if strings.HasPrefix(r.Prompt, "worker") {
			reply.Usage, reply.Delay = scriptedapi.Usage{Input: 1, Output: 40_000}, time.Second
		}
		return reply
	}
}

const controlPricedModel = "claude-opus-4-6" // $25 for a million output tokens

func controlStartPriced(t *testing.T, route controlRoute, config string, first ...scriptedapi.ToolCall) *controlRig {
	rig := controlNew(t, controlRoute{version: route.version}, controlPricing(controlFlat(first...)))
	rig.Setenv("CLAUDE_CODE_SUBAGENT_MODEL", controlPricedModel)
	if config != "" {
		rig.Write(rig.Config, config)
	}
	if route.plugin {
		rig.do("hooks", "install")
	}
	rig.begin()
	return rig
}

// spent counts the workers' whole responses, which is their cost in dollars.
func (r *controlRig) spent() int { return int(r.calls("worker").Usage().Output / 40_000) }

func (r *controlRig) guard() (fleet.ProcessID, bool) {
	for _, pid := range r.Processes() {
		if args, _ := proc.Cmdline(pid); len(args) > 1 && args[1] == "guard" {
			id, err := proc.Of(pid)
			return id, err == nil
		}
	}
	return fleet.ProcessID{}, false
}

func (r *controlRig) awaitLog(text string) {
	r.t.Helper()
	testenv.WaitFor(r.t, fmt.Sprintf("%q in the log", text), func() bool {
		return strings.Contains(r.MustRun("fleettop", "log"), text)
	})
}

func TestControlSessionBudgetHoldsWithNoUI(t *testing.T) {
	testenv.NeedClaude(t)
	const workers = 8
	controlEachRoute(t, func(t *testing.T, route controlRoute) {
		rig := controlStartPriced(t, route, "", controlSpawn("worker", workers)...)
		ids := rig.agents("worker", workers)
		rig.awaitHook()
		budget := rig.spent() + 4*workers + 3
		rig.do("budget", rig.sessionID(), fmt.Sprint(budget))
		rig.awaitStatus("killed", ids...)
		over := rig.spent() - budget
		t.Logf("measured: %d requests over the budget, %.2f for each of %d agents",
			over, float64(over)/workers, workers)
		if over < -1 || over > 2 {
			t.Errorf("spent $%d on a budget of $%d", rig.spent(), budget)
		}

		asked := time.Now()
		rig.session.Submit("one more please")
		rig.session.WaitMatch(`one more please[\s\S]*Stopped by fleettop|Original prompt: one more please`)
		if sent := rig.API.Turns().Since(asked); len(sent) > 0 {
			t.Errorf("%d requests were sent on a spent budget", len(sent))
		}
		result := rig.Run("fleettop", "unfreeze", rig.sessionID())
		if result.Code != 1 || !strings.Contains(result.Stderr, "fleettop budget") {
			t.Errorf("unfreeze on a spent budget gave %v", result)
		}

		rig.do("budget", rig.sessionID(), "1000")
		rig.session.Submit("one more please, now")
		rig.awaitMore("late", 3)
		rig.awaitStatus("killed", ids...)
	})
}

func TestControlSubtreeBudgetPausesAndSparesTheRest(t *testing.T) {
	rig := controlStartPriced(t, controlByHook, "", append(controlSpawn("worker", 1), controlBystander)...)
	id := rig.agents("worker", 1)[0]
	rig.awaitMore("worker", 2)
	result := rig.Run("fleettop", "budget", id, "0.5")
	if result.Code != 1 || !strings.Contains(result.Stderr, "already spent") {
		t.Errorf("a budget that is already spent gave %v", result)
	}
	rig.do("budget", id, fmt.Sprint(rig.spent()+3), "--then", "pause")
	rig.awaitStatus("paused", id)
	rig.awaitSilence("worker")
	rig.do("budget", id, "off")
	rig.awaitMore("worker", 2)
	testenv.WaitFor(t, "the idle guard to leave", func() bool { _, running := rig.guard(); return !running })
}

func TestControlBudgetSurvivesClearAndAKilledGuard(t *testing.T) {
	rig := controlStartPriced(t, controlByHook, "", controlSpawn("worker", 2)...)
	ids := rig.agents("worker", 2)
	rig.awaitHook()
	testenv.WaitFor(t, "some spend before /clear", func() bool { return rig.spent() >= 10 })
	budget := rig.spent() + 24
	rig.do("budget", rig.sessionID(), fmt.Sprint(budget))
	first, running := rig.guard()
	if !running {
		t.Fatal("budget started no guard")
	}
	testenv.Check(t, proc.Signal(first, time.Time{}, syscall.SIGKILL))
	rig.clear()

	rig.awaitStatus("killed", ids...)
	if over := rig.spent() - budget; over < -1 || over > 2 {
		t.Errorf("spent $%d on a budget of $%d", rig.spent(), budget)
	}
	asked := time.Now()
	rig.session.Submit("one more please")
	rig.session.WaitText("Original prompt: one more please")
	if sent := rig.API.Turns().Since(asked); len(sent) > 0 {
		t.Errorf("the session that followed the /clear sent %d requests", len(sent))
	}
	rig.do("budget", rig.List().Sessions[0].ID, "off")
	rig.session.Submit("one more please, now")
	rig.awaitMore("late", 2)
}

func TestControlDayBudgetHoldsASessionStartedLater(t *testing.T) {
	rig := controlNew(t, controlByHook, controlPricing(controlFlat(controlSpawn("worker", 2)...)))
	rig.Setenv("CLAUDE_CODE_SUBAGENT_MODEL", controlPricedModel)
	rig.do("budget", "day", "6")
	guard, running := rig.guard()
	if !running {
		t.Fatal("no guard waits for the sessions to come")
	}
	testenv.Check(t, proc.Signal(guard, time.Time{}, syscall.SIGKILL)) // as a restart of the machine does
	rig.begin()
	rig.awaitStatus("killed", rig.agents("worker", 2)...)
	if spent := rig.spent(); spent < 5 || spent > 6+4 {
		t.Errorf("spent $%d on a budget of $6", spent)
	}
}

func TestControlRuleOutlastsATypoAndNotifies(t *testing.T) {
	const rule = "[[rule]]\nname = 'cap'\nsession_usd = 30\n[notify]\n" +
		"command = 'echo \"$FLEETTOP_EVENT $FLEETTOP_MESSAGE\" >> ~/notified'\n"
	rig := controlStartPriced(t, controlByPlugin, "", controlSpawn("worker", 2)...)
	ids := rig.agents("worker", 2)
	rig.Write(rig.Config, rule) // no fleettop runs: the hook must notice it
	var first fleet.ProcessID
	testenv.WaitFor(t, "the hook to start the guard", func() (running bool) {
		first, running = rig.guard()
		return running
	})
	rig.Write(rig.Config, strings.Replace(rule, "session_usd", "sesion_usd", 1))
	testenv.Check(t, proc.Signal(first, time.Time{}, syscall.SIGKILL))

	rig.awaitStatus("killed", ids...)
	if spent := rig.spent(); spent < 29 || spent > 30+4 {
		t.Errorf("spent $%d under a rule of $30", spent)
	}
	rig.awaitLog("rule cap")
	notified := filepath.Join(rig.Home, "notified")
	testenv.WaitFor(t, "the notify command", func() bool {
		return controlExists(notified) && strings.Contains(rig.Read(notified), "$30.00 budget")
	})
	report := rig.Run("fleettop", "doctor").Stdout
	if !strings.Contains(report, "sesion_usd") || !strings.Contains(report, "cap is armed") {
		t.Errorf("doctor says:\n%s", report)
	}
}

func TestControlRulesCapTheNumberOfAgents(t *testing.T) {
	testenv.NeedClaude(t)
	for _, rule := range []string{"agents = 5", "spawns_per_minute = 5"} {
		t.Run(strings.Fields(rule)[0], func(t *testing.T) {
			rig := controlStartPriced(t, controlByPlugin, "[[rule]]\n"+rule, controlSpawn("worker", 12)...)
			rig.awaitTold("spawning is frozen")
			rig.awaitLog("rule " + rule)
			rig.awaitMore("worker", 10)
			if started := len(rig.calls("worker").Agents()); started != 5 {
				t.Errorf("%d agents started", started)
			}
		})
	}
}

func TestControlQuotaIsShownAndHeldTo(t *testing.T) {
	resets := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	high := make(chan struct{})
	rig := controlNew(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		reply, used := controlFlat(controlBystander)(r), "0.42"
		select {
		case <-high:
			used = "0.71"
		default:
		}
		const header = "anthropic-ratelimit-unified-"
		reply.Headers = map[string]string{
			header + "status": "allowed", header + "reset": resets, header + "representative-claim": "five_hour",
			header + "5h-utilization": used, header + "5h-reset": resets, header + "7d-utilization": "0.13",
			header + "7d-reset": resets,
		}
		return reply
	})
	rig.Unsetenv("ANTHROPIC_API_KEY") // only a subscription has a quota
	rig.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy")
	rig.Write(rig.Config, "[[rule]]\nquota_percent = 70\nthen = 'pause'")
	rig.begin()
	id := rig.agents("bystander", 1)[0]
	ui := rig.Terminal(160, 40, "fleettop")
	ui.WaitText("42%")
	ui.WaitText("13%")

	close(high)
	rig.awaitStatus("paused", id)
	testenv.WaitFor(t, "a notice on the terminal", func() bool { return strings.Contains(ui.Stdout(), "\x1b]9;") })
	rig.Write(rig.Config, "[[rule]]\nquota_percent = 90\nthen = 'pause'")
	rig.awaitMore("bystander", 2)
}

func TestControlNotifiesWhenAnAgentNeedsTheUser(t *testing.T) {
	rig := controlNew(t, controlByHook, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.AgentID != "" {
			return scriptedapi.Use(scriptedapi.Bash("touch needs-permission"))
		}
		return controlFlat(scriptedapi.Spawn("asker $(touch injected)", "asker"))(r)
	})
	rig.Write(rig.Settings, "{}")
	rig.Write(rig.Config, "[notify]\ncommand = 'cd; echo \"$FLEETTOP_EVENT $FLEETTOP_MESSAGE\" >> notified'")
	rig.do("hooks", "install")
	rig.begin()
	rig.awaitStatus("waiting", rig.agents("asker", 1)...)
	notified := filepath.Join(rig.Home, "notified")
	testenv.WaitFor(t, "the notify command", func() bool {
		return controlExists(notified) && slices.Contains(strings.Split(rig.Read(notified), "\n"),
			`waiting project: agent "asker $(touch injected)" needs you: Bash touch needs-permission`)
	})
	if controlExists(filepath.Join(rig.Home, "injected")) || controlExists(rig.Path("needs-permission")) {
		t.Error("a command ran that nobody allowed")
	}
}

func TestControlDayBudgetHoldsASweep(t *testing.T) {
	testenv.NeedClaude(t)
	for then, held := range map[string]string{"kill": "stopped", "pause": "paused"} {
		t.Run(then, func(t *testing.T) {
			rig := controlNew(t, controlByHook, func(scriptedapi.Request) scriptedapi.Reply {
				return scriptedapi.Reply{
					Text: "done", Usage: scriptedapi.Usage{Input: 1, Output: 40_000}, Delay: time.Second,
				}
			})
			awaitSweep := func(status string) {
				testenv.WaitFor(t, "the sweep to be "+status, func() bool {
					return testenv.JSON[struct{ Sweeps []struct{ Status string } }](rig.Env, "sweep", "ls",
						"--json").Sweeps[0].Status == status
				})
			}
			rig.do("budget", "day", "2", "--then", then)
			rig.do("sweep", "run", "--items-command", "seq 7", "--prompt", "Look at {item}", "--wave", "1", "--model",
				controlPricedModel, "--budget", "none", "--detach")
			awaitSweep(held)
			if served := len(rig.API.Turns()); served < 2 || served > 4 {
				t.Errorf("the sweep made %d requests of $1", served)
			}
			if rig.do("budget", "day", "off"); then == "pause" {
				awaitSweep("completed")
			}
		})
	}
}

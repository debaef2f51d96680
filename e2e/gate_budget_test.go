package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fleettop/fleet/control"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// costing gives a reply a price on the default model, which takes $20 for a million output tokens.
func costing(usd float64, reply scriptedapi.Reply) scriptedapi.Reply {
	reply.Usage = scriptedapi.Usage{Output: int64(math.Round(usd * 50_000))}
	return reply
}

func (r *controlRig) servedUSD() float64 { return float64(r.API.Turns().Usage().Output) / 50_000 }

type budgetListing struct {
	Sessions []struct {
		ID   string
		Cost float64 `json:"tree_cost_usd"`
	}
	Budgets []struct {
		Spent float64 `json:"spent_usd"`
		Fired bool
	}
}

// wantCounted waits until the one budget counts an amount, give or take what titles cost.
func (r *controlRig) wantCounted(usd float64, args ...string) {
	r.t.Helper()
	var got budgetListing
	if !testenv.Eventually(testenv.Patience, func() bool {
		got = testenv.JSON[budgetListing](r.Env, append([]string{"ls", "--json"}, args...)...)
		return len(got.Budgets) == 1 && math.Abs(got.Budgets[0].Spent-usd) < 0.01
	}) {
		r.t.Fatalf("ls %v counts %+v, want $%.2f", args, got, usd)
	}
}

func TestGateEndsManyAgentsWithinOneRequestOfABudget(t *testing.T) {
	testenv.NeedClaude(t)
	for _, test := range []struct {
		route           controlRoute
		request, budget float64
	}{{controlByPlugin, 0.10, 25}, {controlByPlugin, 1, 20}, {controlByHook, 0.10, 25}} {
		t.Run(fmt.Sprint(test.route.name, " $", test.request), func(t *testing.T) {
			rig := controlNew(t, test.route, func(r scriptedapi.Request) scriptedapi.Reply {
				if r.AgentID != "" {
					return costing(test.request, controlWork(r).After(time.Second))
				} else if strings.Contains(r.Latest, "spread out now") {
					return scriptedapi.Use(controlSpawn("worker", 64)...)
				} else if strings.Contains(string(r.Body), "spread out now") {
					return scriptedapi.Say("Started.")
				}
				return scriptedapi.Use(scriptedapi.Bash("sleep 1"))
			})
			rig.begin()
			rig.awaitHook()
			rig.do("budget", rig.sessionID(), fmt.Sprint(test.budget))
			rig.session.Submit("spread out now")
			rig.awaitLog("seen to stop")
			over := (rig.servedUSD() - test.budget) / test.request
			t.Logf("measured: $%.2f on a budget of $%v, %.1f requests over in all", rig.servedUSD(), test.budget, over)
			if over < -1 || over > 1 {
				t.Error(rig.debugLog())
			}
		})
	}
}

func TestGateCountsWebSearchesTowardTheAgentThatMadeThem(t *testing.T) {
	rig := controlNew(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.Offers("web_search"):
			return costing(1, scriptedapi.Say("Found."))
		case r.Prompt == "searcher":
			return scriptedapi.Use(
				scriptedapi.Tool("WebSearch", map[string]string{"query": fmt.Sprint("query ", r.Turn)}))
		}
		return controlFlat(scriptedapi.Spawn("searcher", "searcher"), controlBystander)(r)
	})
	rig.Write(rig.Settings, strings.Replace(rig.Read(rig.Settings), `"Bash",`, `"Bash", "WebSearch",`, 1))
	rig.Write(rig.Config, "[[rule]]\nsubtree_usd = 3")
	rig.begin()
	rig.awaitStatus("killed", rig.agents("searcher", 1)...)
	rig.awaitMore("bystander", 3)
	searches := rig.API.Turns().Where(func(c scriptedapi.Call) bool { return c.Offers("web_search") })
	if cost := rig.List().CostUSD; len(searches) != 3 || cost < 3 || cost > 3.2 {
		t.Errorf("%d searches of $1 on a limit of $3, and the session costs $%.2f", len(searches), cost)
	}
}

func TestGateCountsRunsThatSaveNothingAndRefusesThemOnceTheDayIsSpent(t *testing.T) {
	rig := controlNew(t, controlByPlugin, func(scriptedapi.Request) scriptedapi.Reply {
		return costing(0.5, scriptedapi.Say("Done."))
	})
	for _, flags := range [][]string{{"--no-session-persistence"}, nil} { // before there is any limit
		if result := rig.Print("go", flags...).Wait(); result.Code != 0 {
			t.Fatal(result)
		}
	}
	rig.do("budget", "day", "1.2")
	if result := rig.Print("go", "--no-session-persistence").Wait(); result.Code != 0 || result.Stdout != "Done.\n" {
		t.Errorf("the run whose answer crosses the limit gave %v", result)
	}
	rig.wantCounted(1.5)
	rig.wantCounted(1.5, "--all")
	if today := rig.MustRun("fleettop", "ls", "--format", "{today}"); today != "$1.50\n" {
		t.Errorf("today is %q", today)
	}
	result := rig.Print("go", "--output-format", "json").Wait()
	if result.Code == 0 || !saysWhy(result, "$1.20 budget") {
		t.Errorf("a run on a spent budget gave %v", result)
	}
	result = rig.Run("fleettop", sweepArgs("a")...)
	if result.Code != 1 || !strings.Contains(result.Stderr, "$1.20 budget") {
		t.Errorf("a sweep on a spent budget gave %v", result)
	}
	if sent := len(rig.API.Turns()); sent != 3 {
		t.Errorf("%d requests were sent", sent)
	}
	rig.do("budget", "day", "+0.1")
	if result := rig.Print("go").Wait(); result.Code != 0 {
		t.Errorf("with more allowed a run gave %v", result)
	}
}

func TestGateKeepsAgentsOnTheirOwnSessionsBudgetThroughAResume(t *testing.T) {
	testenv.NeedClaude(t)
	for _, route := range []controlRoute{controlByPlugin, controlByHook} {
		t.Run(route.name, func(t *testing.T) {
			rig := controlNew(t, route, func(r scriptedapi.Request) scriptedapi.Reply {
				if r.AgentID != "" {
					return costing(0.1, controlWork(r))
				} else if r.Prompt == "other topic" && r.Turn == 0 {
					return costing(2, scriptedapi.Say("About the other topic."))
				}
				return controlFlat(controlSpawn("worker", 1)...)(r)
			})
			rig.Print("other topic").Wait()
			other := rig.sessionID()
			rig.begin()
			worker := rig.agents("worker", 1)
			rig.awaitHook()
			rig.Write(rig.Config, fmt.Sprintf("[[rule]]\nsession_usd = %d", len(rig.calls("worker"))/10+3))
			rig.session.Submit("/resume " + other)
			rig.session.WaitText("About the other topic.")
			rig.awaitStatus("killed", worker...)
			spent := len(rig.calls("worker"))
			if spent < 30 || spent%10 > 1 || len(rig.calls("worker").Session(other)) == 0 {
				t.Errorf("the worker made %d requests of $0.10, %d of them after /resume",
					spent, len(rig.calls("worker").Session(other)))
			}
			rig.session.Submit("one more please")
			rig.awaitMore("late", 1)
		})
	}
}

func TestGateCountsAWorkflowRunAndAnAgentAcrossClear(t *testing.T) {
	testenv.NeedClaude(t)
	for target, spawn := range map[string]scriptedapi.ToolCall{
		"wf_":  controlWorkflow(`for (let i = 0; i < 100; i++) await agent("child " + i)`),
		"boss": scriptedapi.Spawn("boss", "boss"),
	} {
		t.Run(target, func(t *testing.T) {
			rig := controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
				switch {
				case r.Prompt == "boss" && len(r.Results) == 0:
					return scriptedapi.Use(scriptedapi.Spawn("child", "child"))
				case r.Prompt == "boss":
					return scriptedapi.Say("Waiting.")
				case r.AgentID != "":
					return costing(0.5, scriptedapi.Say("Done.").After(400*time.Millisecond))
				}
				return controlFlat(spawn)(r)
			})
			rig.agents("child", 2)
			if target == "boss" {
				target = rig.agents("boss", 1)[0]
			}
			budget := math.Round(rig.servedUSD()) + 6
			rig.do("budget", target, fmt.Sprint(budget))
			rig.awaitMore("child", 2)
			rig.clear()
			cleared := time.Now()
			rig.awaitLog("seen to stop")
			spent := rig.servedUSD()
			if spent < budget || spent > budget+0.6 || len(rig.calls("child").Since(cleared)) == 0 {
				t.Errorf("$%.2f on a budget of $%v, with %d requests after /clear",
					spent, budget, len(rig.calls("child").Since(cleared)))
			}
		})
	}
}

// The gap between one reply's end and the next request holds all that fleettop adds, its hooks too.
func TestGateHoldsNothingFarFromABudget(t *testing.T) {
	const requests = 150
	for _, setup := range []string{"nothing installed", "the binary gone", "installed", "under a budget"} {
		rig := controlNew(t, controlRoute{
			version: testenv.Current, plugin: setup != "nothing installed",
		}, func(r scriptedapi.Request) scriptedapi.Reply {
			if r.Turn == requests {
				return scriptedapi.Say("Finished.")
			}
			return scriptedapi.Use(scriptedapi.Read(fmt.Sprint("/nowhere/", r.Turn)))
		})
		rig.Write(rig.Settings, strings.Replace(rig.Read(rig.Settings), `"Bash",`, `"Bash", "Read",`, 1))
		switch setup {
		case "under a budget":
			rig.do("budget", "day", "1000")
		case "the binary gone": // what is left is Claude Code's own cost of a plugin and hooks
			testenv.Check(t, os.Remove(filepath.Join(rig.StateDir, "control", control.BinaryFile)))
		}
		rig.begin()
		rig.session.WaitText("Finished.")
		var gaps []time.Duration
		for i, call := range rig.API.Turns()[1:] {
			gaps = append(gaps, call.Start.Sub(rig.API.Turns()[i].End))
		}
		slices.Sort(gaps)
		t.Logf("measured: %s, %v between requests at the median and %v at p95",
			setup, gaps[requests/2], gaps[requests*95/100])
		log := rig.debugLog()
		if len(gaps) != requests || strings.Contains(log, "ERROR") || strings.Contains(log, "hold") {
			t.Errorf("%s: %d requests, and the log has:\n%s", setup, len(gaps), log)
		}
		testenv.Check(t, rig.session.Cmd.Process.Kill())
	}
}

// BenchmarkIdleRelay gives the share of a core that the relay of an idle session takes over a minute.
func BenchmarkIdleRelay(b *testing.B) {
	c := testenv.NewClaude(b, testenv.Current, func(scriptedapi.Request) scriptedapi.Reply {
		return scriptedapi.Say("Done.")
	})
	c.MustRun("fleettop", "budget", "day", "1000", "--yes")
	session := c.Interactive()
	session.Submit("go")
	session.WaitText("Done.")
	used := func() (nanoseconds float64) {
		for _, pid := range startedAs(c.Env, control.RelayCommand) {
			threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
			for _, path := range threads {
				ran, _ := strconv.ParseFloat(strings.Fields(c.Read(path))[0], 64)
				nanoseconds += ran
			}
		}
		return nanoseconds
	}
	time.Sleep(5 * time.Second)
	before := used()
	for b.Loop() {
		time.Sleep(time.Minute)
	}
	if before == 0 {
		b.Fatal("no relay runs")
	}
	b.ReportMetric(100*(used()-before)/float64(b.Elapsed()), "%core")
}

func TestGateCountsRequestsUnderWayOnceWhenThePluginLoads(t *testing.T) {
	rig := controlNew(t, controlByHook, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.AgentID != "" {
			return costing(0.5, controlWork(r).After(2*time.Second))
		}
		return controlFlat(controlSpawn("worker", 4)...)(r)
	})
	rig.begin()
	workers := rig.agents("worker", 4)
	rig.awaitHook()
	rig.do("budget", rig.sessionID(), "+12", "--then", "pause")
	rig.session.Submit("/reload-plugins")
	testenv.WaitFor(t, "the plugin", func() bool {
		return strings.Contains(rig.MustRun("fleettop", "hooks", "status"), "has the plugin")
	})
	rig.awaitStatus("paused", workers...)
	rig.wantCounted(rig.servedUSD())

	sent := len(rig.API.Turns())
	rig.session.Submit("/btw how is it going")
	rig.session.WaitText("Stopped by fleettop")
	for _, command := range []string{"/fork carry on", "/insights"} {
		rig.session.Submit(command)
		rig.session.WaitScreen("a refusal of "+command, func(screen string) bool {
			_, after, _ := strings.Cut(screen, command)
			return strings.Contains(after, "Stopped by fleettop")
		})
	}
	if now := len(rig.API.Turns()); now != sent {
		t.Errorf("typed commands sent %d requests under a spent budget", now-sent)
	}

	// Agents that are killed while they are held hang up on the relay.
	relay := startedAs(rig.Env, control.RelayCommand)
	rig.do("kill", rig.sessionID())
	rig.awaitStatus("killed", workers...)
	if now := startedAs(rig.Env, control.RelayCommand); !slices.Equal(now, relay) || len(now) != 1 {
		t.Errorf("the relay %v was replaced by %v", relay, now)
	}
}

func TestGateSaysAtOnceThatAnAdministratorHasBarredHooks(t *testing.T) {
	e := testenv.New(t)
	e.Write(e.ClaudeDir+"/projects/.keep", "")
	e.Write(e.ClaudeDir+"/remote-settings.json", `{"allowManagedHooksOnly": true}`)
	for _, args := range [][]string{{"hooks", "install", "--yes"}, {"budget", "day", "5", "--yes"}} {
		if got := e.Run("fleettop", args...); got.Code != 1 || !strings.Contains(got.Stderr, "allowManagedHooksOnly") {
			t.Errorf("%v: %v", args, got)
		}
	}
}

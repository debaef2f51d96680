package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// Every kind of thread runs at once in one home, and meets each kind of stop by each route.

const (
	threadLoop     = "a main thread that loops"
	threadWoken    = "a main thread that a monitor wakes"
	threadNagged   = "a main thread that a Stop hook drives"
	threadAgent    = "a background agent"
	threadParked   = "an agent that waits on a command"
	threadWorkflow = "a workflow's agents"
	threadPrint    = "a print run"
	threadUnsaved  = "a print run that saves nothing"
	threadWorker   = "a sweep's worker"

	parentPrompt = "start the fleet"
)

func allThreads() []string {
	return []string{
		threadLoop, threadWoken, threadNagged, threadAgent, threadParked, threadWorkflow, threadPrint, threadUnsaved,
		threadWorker,
	}
}

func backgroundCommand(command string) scriptedapi.ToolCall {
	return scriptedapi.Tool("Bash", struct {
		Command    string `json:"command"`
		Background bool   `json:"run_in_background"`
	}{command, true})
}

func monitor(command string) scriptedapi.ToolCall {
	return scriptedapi.Tool("Monitor", struct {
		Command     string `json:"command"`
		Description string `json:"description"`
		Timeout     int    `json:"timeout_ms"`
	}{command, "ticks", 300_000})
}

func everyThread(r scriptedapi.Request) scriptedapi.Reply {
	const pace = 700 * time.Millisecond
	is := func(thread string) bool { return strings.Contains(r.Prompt, thread) }
	switch {
	case r.Prompt == parentPrompt && r.Turn == 0:
		flow := controlWorkflow(fmt.Sprintf(`await parallel(Array.from({length: 500}, () => () => agent(%q)))`,
			threadWorkflow))
		return scriptedapi.Use(scriptedapi.Spawn("agent", threadAgent), scriptedapi.Spawn("parked", threadParked), flow)
	case is(threadWoken) && r.Turn == 0:
		return scriptedapi.Use(monitor("while :; do date +%N; sleep 1.5; done"))
	case is(threadParked) && r.Turn == 0:
		return scriptedapi.Use(backgroundCommand("until [ -e built ]; do sleep 0.2; done"))
	case r.Prompt == parentPrompt, is(threadWoken), is(threadNagged), is(threadWorkflow),
		is(threadParked) && r.Turn == 1:
		return scriptedapi.Say("Noted.").After(pace)
	case is(threadWorker):
		return scriptedapi.Use(
			scriptedapi.Tool("Glob", map[string]string{"pattern": fmt.Sprint("*", r.Turn)})).After(pace)
	}
	return controlWork(r).After(pace)
}

// tableRig has every kind of thread at work.
type tableRig struct {
	*controlRig
	terminals map[string]*testenv.Terminal
	printRuns []*testenv.Process
	clock     *testenv.Claude // a session in another home, which nothing stops
}

func startEveryThread(t *testing.T, route controlRoute) *tableRig {
	rig := &tableRig{
		controlRig: controlNew(t, controlRoute{version: route.version}, everyThread),
		terminals:  map[string]*testenv.Terminal{},
	}
	rig.Write(rig.Settings, strings.Replace(rig.Read(rig.Settings), `"Bash",`, `"Bash", "Monitor",`, 1))
	rig.Setenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "10000")
	if route.plugin {
		rig.do("hooks", "install")
	}
	rig.clock = testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		return controlWork(r).After(time.Second)
	})
	rig.clock.Print("keep time")
	const nag = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo go on >&2; exit 2"}]}]}}`
	for prompt, args := range map[string][]string{
		parentPrompt: nil, threadLoop: nil, threadWoken: nil, threadNagged: {"--settings", nag},
	} {
		rig.terminals[prompt] = rig.Interactive(args...)
		rig.terminals[prompt].Submit(prompt)
	}
	rig.printRuns = []*testenv.Process{rig.Print(threadPrint), rig.Print(threadUnsaved, "--no-session-persistence")}
	rig.do("sweep", "run", "--items", "one", "--prompt", threadWorker+" {item}", "--max-turns", "5000", "--detach")
	for _, thread := range allThreads() {
		testenv.WaitFor(t, thread, func() bool { return len(rig.of(thread)) >= 2 })
	}
	if !route.plugin {
		rig.awaitHookEverywhere(7)
	}
	return rig
}

// awaitHookEverywhere installs the hook, and waits until as many processes have loaded the settings that hold it.
func (r *tableRig) awaitHookEverywhere(processes int) {
	r.do("hooks", "install")
	settings, seen := r.Read(r.Settings), filepath.Join(r.Root, "hook-seen")
	for _, event := range []string{"PreToolUse", "Stop", "SubagentStart"} {
		probe := fmt.Sprintf(`%q: [{"hooks": [{"type": "command", "command": ": > %s.$CLAUDE_PID"}]},`, event, seen)
		settings = strings.Replace(settings, fmt.Sprintf("%q: [", event), probe, 1)
	}
	r.Write(r.Settings, settings)
	testenv.WaitFor(r.t, "every session to reload its hooks", func() bool {
		found, _ := filepath.Glob(seen + ".*")
		return len(found) >= processes
	})
}

func (r *tableRig) of(thread string) scriptedapi.Log {
	return r.API.Turns().Where(func(c scriptedapi.Call) bool {
		return strings.Contains(c.Prompt, thread) && (thread != threadPrint || c.Prompt == threadPrint)
	})
}

// pass lets the session that nothing stops make some requests.
func (r *tableRig) pass(requests int) {
	from := time.Now()
	testenv.WaitFor(r.t, "time to pass", func() bool { return len(r.clock.API.Turns().Since(from)) >= requests })
}

// idOf returns the id by which a command names a thread.
func (r *tableRig) idOf(thread string) string {
	switch first := r.of(thread)[0]; thread {
	case threadAgent, threadParked:
		return first.AgentID
	case threadWorkflow:
		return "wf_"
	default:
		return first.SessionID
	}
}

func (r *tableRig) ids(threads ...string) (ids []string) {
	for _, thread := range threads {
		ids = append(ids, r.idOf(thread))
	}
	return ids
}

type stopKind struct {
	name      string
	stop      func(*tableRig)
	spares    string   // a thread that it is not meant for
	lift      []string // after which everything goes on; nil for a stop that is for good
	typedGoes bool     // a typed prompt works afterwards
}

func stopKinds() []stopKind {
	mains := []string{threadLoop, threadWoken, threadNagged, threadPrint, threadUnsaved}
	agents := []string{threadAgent, threadParked, threadWorkflow}
	return []stopKind{
		{name: "kill all", typedGoes: true, stop: func(r *tableRig) { r.do("kill", "--all") }},
		{name: "kill and halt", typedGoes: true, stop: func(r *tableRig) {
			r.do(append([]string{"kill"}, r.ids(append(agents, threadWorker)...)...)...)
			r.do(append([]string{"halt"}, r.ids(mains...)...)...)
		}},
		{name: "pause", spares: threadWorker, lift: []string{"resume", "--all"}, stop: func(r *tableRig) {
			r.do(append([]string{"pause"}, r.ids(append(agents, mains...)...)...)...)
		}},
		{name: "budget that kills", stop: func(r *tableRig) { r.spendBudget("kill") }},
		{name: "budget that pauses", lift: []string{"budget", "day", "+100"}, stop: func(r *tableRig) {
			r.spendBudget("pause")
		}},
	}
}

func (r *tableRig) spendBudget(then string) {
	r.do("budget", "day", "+0.02", "--then", then)
	r.awaitLog("is spent")
}

func TestGateStopsEachKindOfThreadByEachRoute(t *testing.T) {
	testenv.NeedClaude(t)
	for _, route := range []controlRoute{controlByPlugin, controlByHook} {
		for _, kind := range stopKinds() {
			t.Run(route.name+"/"+kind.name, func(t *testing.T) { checkStop(startEveryThread(t, route), kind) })
		}
	}
}

func checkStop(rig *tableRig, kind stopKind) {
	t := rig.t
	kind.stop(rig)
	stopped := time.Now()
	rig.Write("built", "")
	rig.pass(2)
	settled := time.Now() // by when a request that was let through before the stop has reached the API
	rig.pass(4)
	for _, thread := range allThreads() {
		t.Run(thread, func(t *testing.T) {
			sent, late := rig.of(thread).Since(stopped), rig.of(thread).Since(settled)
			if thread == kind.spares && len(late) == 0 {
				t.Error("it was stopped too")
			}
			asked := map[string]bool{}
			for _, call := range sent {
				if thread != kind.spares &&
					(asked[call.AgentID] || thread == threadParked || !call.Start.Before(settled)) {
					t.Fatalf("it sent %d requests after the stop, %d of them late\n%s",
						len(sent), len(late), rig.debugLog())
				}
				asked[call.AgentID] = true
			}
		})
	}
	if kind.lift != nil {
		rig.do(kind.lift...)
		lifted := time.Now()
		for _, thread := range allThreads() {
			testenv.WaitFor(t, thread+" to go on", func() bool { return len(rig.of(thread).Since(lifted)) >= 1 })
		}
		return
	}
	for _, run := range rig.printRuns {
		if result := run.Wait(); result.Code == 0 || !saysWhy(result, "Stopped by fleettop") {
			t.Errorf("a print run that was stopped gave %v", result)
		}
	}
	typed := time.Now()
	rig.terminals[threadLoop].Submit("go on")
	rig.pass(3)
	if goes := len(rig.of(threadLoop).Since(typed)) > 0; goes != kind.typedGoes {
		t.Errorf("a typed prompt led to a request: %v\n%s", goes, rig.debugLog())
	}
	if others := rig.of(threadWoken).Since(settled); len(others) > 0 {
		t.Errorf("another session sent %d requests", len(others))
	}
}

func (r *controlRig) debugLog() string {
	log, _ := os.ReadFile(filepath.Join(r.StateDir, "control", "debug.log"))
	return string(log[max(0, len(log)-3000):])
}

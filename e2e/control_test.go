package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/platform"
)

// controlRoute is a way for a mark to reach a session.
type controlRoute struct {
	name    string
	version testenv.Version
	plugin  bool // fleettop is installed before the session starts, and not by the first action
}

var (
	controlByPlugin  = controlRoute{"plugin", testenv.Current, true}
	controlByHook    = controlRoute{"hook", testenv.Current, false}
	controlByOldHook = controlRoute{"hook-" + testenv.Old.Number, testenv.Old, false}
)

func controlEachRoute(t *testing.T, test func(*testing.T, controlRoute)) {
	for _, route := range []controlRoute{controlByHook, controlByPlugin, controlByOldHook} {
		t.Run(route.name, func(t *testing.T) { test(t, route) })
	}
}

// controlRig is an interactive session, and fleettop beside it.
type controlRig struct {
	*testenv.Claude
	t       *testing.T
	session *testenv.Terminal
}

func controlNew(t *testing.T, route controlRoute, script scriptedapi.Script) *controlRig {
	rig := &controlRig{Claude: testenv.NewClaude(t, route.version, script), t: t}
	rig.Write(rig.Settings,
		`{"permissions": {"allow": ["Bash", "Workflow"]}, "env": {"CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS": "2"}}`)
	if route.plugin {
		rig.do("hooks", "install")
	}
	return rig
}

// controlStart starts a session and gives it the prompt "go".
func controlStart(t *testing.T, route controlRoute, script scriptedapi.Script) *controlRig {
	rig := controlNew(t, route, script)
	rig.begin()
	if route.plugin {
		testenv.WaitFor(t, "the plugin's report", func() bool {
			return strings.Contains(rig.MustRun("fleettop", "hooks", "status"), "has the plugin")
		})
	}
	return rig
}

func (r *controlRig) begin(args ...string) {
	r.session = r.Interactive(args...)
	r.session.Submit("go")
	testenv.WaitFor(r.t, "the first request", func() bool { return len(r.API.Turns()) > 0 })
}

// do runs a fleettop command that must succeed, and returns its messages.
func (r *controlRig) do(args ...string) string {
	r.t.Helper()
	result := r.Run("fleettop", append(args, "--yes")...)
	if result.Code != 0 {
		r.t.Fatalf("fleettop %v: %v\n%s", args, result, r.Run("fleettop", "ls").Stdout)
	}
	return result.Stderr
}

// awaitHook installs the hook and waits until the session runs it, for the tests that count from then.
func (r *controlRig) awaitHook() {
	r.do("hooks", "install")
	seen := filepath.Join(r.Root, "hook-seen")
	probe := fmt.Sprintf(`"PreToolUse": [{"hooks": [{"type": "command", "command": ": > %s"}]},`, seen)
	r.Write(r.Settings, strings.Replace(r.Read(r.Settings), `"PreToolUse": [`, probe, 1))
	testenv.WaitFor(r.t, "the session to reload its hooks", func() bool { return controlExists(seen) })
}

func controlExists(pattern string) bool {
	found, _ := filepath.Glob(pattern)
	return len(found) > 0
}

func (r *controlRig) sessionID() string {
	turns := r.API.Turns().Agent("")
	return turns[len(turns)-1].SessionID
}

// clear sends /clear and waits until the process has registered its new session.
func (r *controlRig) clear() {
	old := r.sessionID()
	r.session.Submit("/clear")
	registration := filepath.Join(r.ClaudeDir, "sessions", fmt.Sprint(r.session.PID(), ".json"))
	testenv.WaitFor(r.t, "a new session", func() bool {
		now := r.Read(registration)
		return strings.Contains(now, "sessionId") && !strings.Contains(now, old)
	})
}

// calls returns the requests of the agents whose prompt starts with prefix.
func (r *controlRig) calls(prefix string) scriptedapi.Log {
	return r.API.Turns().Where(func(c scriptedapi.Call) bool {
		brief := c.Prompt[strings.LastIndexByte(c.Prompt, '\n')+1:] // a workflow puts a preamble before it
		return c.AgentID != "" && strings.HasPrefix(strings.TrimSpace(brief), prefix)
	})
}

// agents waits for count agents whose prompt starts with prefix to be listed, and returns their ids.
func (r *controlRig) agents(prefix string, count int) []string {
	r.t.Helper()
	testenv.WaitFor(r.t, fmt.Sprintf("%d agents %q", count, prefix), func() bool {
		return len(r.calls(prefix).Agents()) >= count
	})
	var ids []string
	for _, call := range r.calls(prefix).Agents() {
		ids = append(ids, call.AgentID)
	}
	r.awaitStatus("", ids...)
	return ids
}

type controlListing struct {
	Sessions []struct {
		ID     string `json:"id"`
		Status string `json:"status"`
		PID    int    `json:"pid"`
		Caps   struct {
			Concurrency struct {
				Limit  float64 `json:"limit"`
				Source string  `json:"source"`
			} `json:"concurrency"`
		} `json:"caps"`
	} `json:"sessions"`
	Agents []struct {
		ID     string `json:"id"`
		Status string `json:"status"`
	} `json:"agents"`
}

func (r *controlRig) listing() controlListing {
	return testenv.JSON[controlListing](r.Env, "ls", "--all", "--json")
}

// awaitStatus waits until ls gives each agent a status, or any status if it is empty.
func (r *controlRig) awaitStatus(status string, ids ...string) {
	r.t.Helper()
	if !testenv.Eventually(testenv.Patience, func() bool {
		missing := slices.Clone(ids)
		for _, agent := range r.listing().Agents {
			missing = slices.DeleteFunc(missing, func(id string) bool {
				return id == agent.ID && (status == "" || status == agent.Status)
			})
		}
		if len(missing) > 0 {
			time.Sleep(200 * time.Millisecond) // each look starts a process
		}
		return len(missing) == 0
	}) {
		r.t.Fatalf("not all of %v became %q:\n%s", ids, status, r.Run("fleettop", "ls", "--all").Stdout)
	}
}

// awaitMore waits for count further requests from the agents with a prompt prefix.
func (r *controlRig) awaitMore(prefix string, count int) {
	r.t.Helper()
	now := time.Now()
	testenv.WaitFor(r.t, fmt.Sprintf("%d more requests of %q", count, prefix), func() bool {
		return len(r.calls(prefix).Since(now)) >= count
	})
}

// awaitSilence waits until the agents with a prompt prefix have made no request while the
// bystander made three, and returns when the last one ended.
func (r *controlRig) awaitSilence(prefix string) time.Time {
	r.t.Helper()
	var end time.Time
	testenv.WaitFor(r.t, "silence from "+prefix, func() bool {
		_, end = r.calls(prefix).Span()
		return len(r.calls("bystander").Since(end)) >= 3
	})
	return end
}

// awaitTold waits for a request of the main thread that holds text.
func (r *controlRig) awaitTold(text string) {
	r.t.Helper()
	testenv.WaitFor(r.t, fmt.Sprintf("the main thread to be told %q", text), func() bool {
		return slices.ContainsFunc(r.API.Turns().Agent(""), func(c scriptedapi.Call) bool {
			return bytes.Contains(c.Body, []byte(text))
		})
	})
}

// controlWork is the reply of an agent that never finishes.
func controlWork(r scriptedapi.Request) scriptedapi.Reply {
	return scriptedapi.Use(scriptedapi.Bash(fmt.Sprint("echo ", r.Turn))).After(300 * time.Millisecond)
}

func controlSpawn(name string, count int) []scriptedapi.ToolCall {
	var calls []scriptedapi.ToolCall
	for i := range count {
		calls = append(calls, scriptedapi.Spawn(fmt.Sprint(name, " ", i), fmt.Sprint(name, " ", i)))
	}
	return calls
}

// controlFlat is a main thread that starts agents on "go" and on "more", and agents that never finish.
func controlFlat(first ...scriptedapi.ToolCall) scriptedapi.Script {
	return func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.AgentID != "":
			return controlWork(r)
		case r.Turn == 0 && r.Prompt == "go":
			return scriptedapi.Use(first...)
		case strings.Contains(r.Latest, "one more please"):
			return scriptedapi.Use(controlSpawn("late", 1)...)
		}
		return scriptedapi.Say("Noted.")
	}
}

var controlBystander = scriptedapi.Spawn("bystander", "bystander")

// saysWhy reports whether a print run was told why it was ended. On a Mac nothing can tell it.
func saysWhy(run testenv.Result, reason string) bool {
	return platform.Mac || strings.Contains(run.Stderr, reason)
}

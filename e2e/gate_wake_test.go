package e2e

import (
	"strings"
	"testing"
	"time"

	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

func TestGateKillAllEndsTheMainThreadsCommandAndStarvesALoopOfPrintRuns(t *testing.T) {
	rig := controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.Prompt == "child":
			return scriptedapi.Say("Done.")
		case r.Turn == 0:
			const loop = "while sleep 0.2; do claude -p child </dev/null; echo $? >> statuses; done"
			return scriptedapi.Use(scriptedapi.Tool("Bash", map[string]any{"command": loop, "run_in_background": true}))
		}
		return scriptedapi.Use(scriptedapi.Bash("touch began; sleep 600"))
	})
	testenv.WaitFor(t, "both commands", func() bool {
		return controlExists(rig.Path("began")) && controlExists(rig.Path("statuses"))
	})
	rig.do("kill", "--all")
	testenv.WaitFor(t, "the command to end", func() bool {
		return !strings.Contains(rig.MustRun("fleettop", "shells"), "sleep 600")
	})
	sent := len(rig.API.Turns())
	testenv.WaitFor(t, "three refused runs", func() bool { return strings.Count(rig.Read("statuses"), "143") >= 3 })
	if more := len(rig.API.Turns()) - sent; more > 0 {
		t.Errorf("%d requests after the kill", more)
	}
}

func TestGateKeepsATeammateFromWakingAHaltedSessionByTheHook(t *testing.T) {
	testenv.NeedClaude(t)
	for _, stop := range [][]string{{"halt"}, {"kill", "--all"}} {
		t.Run(stop[0], func(t *testing.T) {
			rig := controlNew(t, controlByHook, func(r scriptedapi.Request) scriptedapi.Reply {
				if r.AgentID != "" {
					message := map[string]string{"to": "team-lead", "message": "progress", "summary": "progress"}
					return scriptedapi.Use(scriptedapi.Tool("SendMessage", message)).After(1500 * time.Millisecond)
				} else if r.Turn > 0 {
					return scriptedapi.Say("Noted.")
				}
				return scriptedapi.Use(scriptedapi.Tool("Agent",
					map[string]string{"description": "mate", "prompt": "mate", "name": "mate", "team_name": "team"}))
			})
			rig.Setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
			rig.begin("--teammate-mode", "in-process")
			rig.awaitHook()
			// It is stopped just after a message has been answered, so that none is on its way.
			answered := len(rig.API.Turns().Agent(""))
			testenv.WaitFor(t, "a wake-up", func() bool { return len(rig.API.Turns().Agent("")) > answered })
			if len(stop) == 1 {
				stop = append(stop, rig.sessionID())
			}
			rig.do(stop...)
			if testenv.Eventually(5*time.Second, func() bool { return len(rig.API.Turns().Agent("")) > answered+1 }) {
				t.Errorf("the main thread was woken\n%s", rig.debugLog())
			}
		})
	}
}

// Package e2e tests the fleettop binary with real Claude Code against a scripted API.
package e2e

import (
	"fmt"
	"testing"
	"time"

	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.MainSealed(m) }

// The other tests trust the API's log, so this one holds the log to what Claude Code does.
func TestScriptedAPILogsWhoAsksAndWhoHangsUp(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		claude := testenv.NewClaude(t, version, func(r scriptedapi.Request) scriptedapi.Reply {
			switch {
			case r.Prompt == "fan out" && r.Turn == 0:
				return scriptedapi.Use(scriptedapi.Spawn("parent", "be a parent"))
			case r.Prompt == "be a parent" && r.Turn == 0:
				return scriptedapi.Use(scriptedapi.Spawn("child", "be a child"))
			case r.Prompt == "be a child" && r.Turn == 0:
				return scriptedapi.Use(scriptedapi.Bash("echo $((6*7))"))
			case r.Prompt == "be a child":
				return scriptedapi.Say("never sent").After(time.Hour)
			}
			return scriptedapi.Say(fmt.Sprint("Started after turn ", r.Turn))
		})
		session := claude.Interactive()
		session.Submit("fan out")
		session.WaitText("Started after turn 1")
		held := func() scriptedapi.Log {
			return claude.API.Turns().Where(func(c scriptedapi.Call) bool {
				return c.Prompt == "be a child" && c.Turn == 1
			})
		}
		testenv.WaitFor(t, "the child's second request", func() bool { return len(held()) == 1 })

		parent, child := claude.API.Turns().Agents()[0], held()[0]
		if child.ParentID != parent.AgentID || child.SessionID == "" || child.SessionID != parent.SessionID {
			t.Errorf("child of %q in %q, want of %q in %q",
				child.ParentID, child.SessionID, parent.AgentID, parent.SessionID)
		}
		if len(child.Results) != 1 || child.Results[0].IsError || child.Results[0].Text[:2] != "42" {
			t.Errorf("tool results %+v, want 42", child.Results)
		}

		testenv.Check(t, session.Cmd.Process.Kill())
		testenv.WaitFor(t, "the stream to be cut", func() bool { return held()[0].Cut })
		if served := held().Usage(); served != (scriptedapi.Usage{}) {
			t.Errorf("a cut stream counts as %+v served", served)
		}
	})
}

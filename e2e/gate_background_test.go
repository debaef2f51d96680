package e2e

import (
	"slices"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// backgroundStart has two agents at work, and returns what sends their session to the background.
func backgroundStart(t *testing.T, byKey bool) (rig *controlRig, send func()) {
	rig = controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.AgentID != "" {
			return costing(0.1, controlWork(r).After(700*time.Millisecond))
		}
		return controlFlat(controlSpawn("worker", 2)...)(r)
	})
	rig.agents("worker", 2)
	return rig, func() {
		if byKey {
			rig.session.Type("\x1b[D")
		} else {
			rig.session.Submit("/background")
		}
		testenv.WaitFor(t, "the session to move", func() bool {
			return controlExists(rig.Home + "/.local/state/fleettop/control/clears/*")
		})
	}
}

func TestGateABudgetFollowsASessionToTheBackground(t *testing.T) {
	for _, byKey := range []bool{false, true} {
		rig, send := backgroundStart(t, byKey)
		first := rig.sessionID()
		rig.do("budget", first, "+2")
		limit := testenv.JSON[struct {
			Budgets []struct {
				USD float64 `json:"limit_usd"`
			}
		}](rig.Env, "ls", "--json").Budgets[0].USD
		send()
		rig.awaitLog("seen to stop")
		moved := slices.ContainsFunc(rig.calls("worker"), func(c scriptedapi.Call) bool { return c.SessionID != first })
		if over := rig.servedUSD() - limit; !moved || over < -0.31 || over > 0.11 {
			t.Errorf("by the key: %v; moved: %v; $%.2f on a budget of $%.2f", byKey, moved, rig.servedUSD(), limit)
		}
	}
}

func TestGateAPauseFollowsASessionToTheBackground(t *testing.T) {
	rig, send := backgroundStart(t, false)
	workers := rig.agents("worker", 2)
	rig.do("pause", rig.sessionID())
	rig.awaitStatus("paused", workers...)
	before := len(rig.calls("worker"))
	send()
	time.Sleep(3 * time.Second)
	if sent := len(rig.calls("worker")) - before; sent != 0 {
		t.Errorf("%d requests under a pause", sent)
	}
	if listed := rig.List().Agents; len(listed) != 2 || listed[0].Status != fleet.Paused {
		t.Errorf("the live agents are %+v", listed)
	}
	rig.do("resume", "--all")
	rig.awaitMore("worker", 2)
}

func TestGateKillsASessionThatWentToTheBackgroundInMidTurnByItsOldID(t *testing.T) {
	rig := controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.AgentID == "" && r.Turn == 0 {
			return scriptedapi.Use(controlSpawn("worker", 2)...)
		}
		return controlWork(r)
	})
	workers := rig.agents("worker", 2)
	first := rig.sessionID()
	rig.session.Type("\x1b[D")
	testenv.WaitFor(t, "one session, with both agents at work in it", func() bool {
		listed := rig.List()
		moved := rig.calls("worker").Where(func(c scriptedapi.Call) bool { return c.SessionID != first })
		return len(moved.Agents()) == 2 && len(listed.Sessions) == 1 && len(listed.Agents) == 2 &&
			listed.Agents[0].Status == fleet.Running && listed.Agents[1].Status == fleet.Running
	})
	rig.do("kill", first)
	rig.awaitStatus("killed", workers...)
	rig.do("kill", "--all")
}

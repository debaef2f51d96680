package e2e

import (
	"strings"
	"testing"

	"fleettop/fleet/sweep"
	"fleettop/internal/dev/testenv"
)

func TestSweepCommandsResumeAndForkAWorkersSession(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		c := testenv.NewClaude(t, version, sweepEcho)
		t.Setenv("HOME", c.Home)
		for _, preset := range []string{"read-only", "edit"} {
			outcome := sweepOutcome(t, c.Env, 0, sweepArgs("a", "--preset", preset)...)
			session := *outcome.Items[0].SessionID
			sweepWantText(t, c.MustRun("fleettop", "ls", session, "--json"), `"title":"a"`)
			view, err := sweep.NewStore(c.StateDir).Read(outcome.ID)
			testenv.Check(t, err)
			commands := view.Commands(session)
			term := c.Terminal(120, 40, "sh", "-c", commands.Fork)
			term.WaitText("did a")
			for _, command := range []string{commands.Fork, commands.Resume} {
				c.MustRun("sh", "-c", command+" -p 'one more thing'")
				log := c.API.Turns()
				last := log[len(log)-1]
				if last.Turn != 1 || sweepItemOf(last.Request) != "a" ||
					(last.SessionID != session) != strings.Contains(command, "fork") {
					t.Errorf("%s asked at turn %d in session %s", command, last.Turn, last.SessionID)
				}
			}
		}
	})
}

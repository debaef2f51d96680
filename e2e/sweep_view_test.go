package e2e

import (
	"os"
	"testing"

	"fleettop/fleet"
	"fleettop/internal/demo/standin"
	"fleettop/internal/dev/testenv"
)

func TestSweepIsSteeredFromItsView(t *testing.T) {
	e, run := sweepPackages(t, 4)
	fault, hang := e.Write("packages/p1/"+standin.ErrorFile, "no good"), e.Write("packages/p2/"+standin.HangFile, "")
	id := sweepOutcome(t, e, 0, append(run, "--wave=2", "--detach")...).ID
	term := e.Terminal(140, 40, "fleettop")
	term.WaitText("Sweeps")
	term.Press("2")
	term.WaitText(" SWEEP ")
	sweepWantText(t, term.WaitText("3/4"), "wave 1", "wave 2", "to go")

	term.Press("p")
	term.WaitText("paused")
	term.Press("x")
	term.WaitText("Stop sweep")
	term.Press("y")
	sweepWantStatuses(t, sweepAwait(t, e, id, fleet.SweepStopped), "stopped: succeeded failed pending succeeded")
	term.WaitMatch(`\{item\} +stopped`)

	term.Press("n", "v")
	sweepWantText(t, term.WaitText("--fork-session"), "API Error: 400 no good",
		"--resume "+*sweepNow(e, id).Items[1].SessionID)
	term.Press("esc")
	term.WaitGone("--fork-session")
	term.Press("esc")
	term.WaitText("enter items")

	testenv.Check(t, os.Remove(fault))
	testenv.Check(t, os.Remove(hang))
	term.Press("r")
	term.WaitText("Go on with 2 items")
	term.Press("y")
	term.WaitMatch(`completed +4/4 `)
	term.Press("W")
	term.WaitText("Save the sweep")
	term.Press("enter")
	term.WaitText("Saved")
	saved := sweepOutcome(t, e, 0, "sweep", "run", "sweep.toml", "--yes")
	if *saved.Count != 6 || saved.Items[2].Wave != 2 {
		t.Errorf("the saved file gave %+v", saved)
	}
	term.Press("R")
	term.WaitText("2 waves of 2")
	term.Press("enter")
	term.WaitText("Start this sweep?")
	term.Press("y")
	testenv.WaitFor(t, "a third sweep", func() bool {
		all := sweepList(e)
		return len(all) == 3 && all[0].Succeeded == 4
	})
}

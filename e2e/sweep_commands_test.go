package e2e

import (
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"fleettop/fleet"
	"fleettop/internal/demo/standin"
	"fleettop/internal/dev/testenv"
)

// These tests need only Go: their workers are the stand-in.

// sweepPackages makes packages/p0 and so on, each with as many uses as its number.
func sweepPackages(t *testing.T, n int) (e *testenv.Env, run []string) {
	e = testenv.New(t)
	e.UseStandIn()
	for i := range n {
		e.Write(fmt.Sprintf("packages/p%d/index.js", i), strings.Repeat("legacyClient()\n", i))
	}
	return e, []string{
		"sweep", "run", "--glob=packages/*", "--prompt=Count uses of legacyClient() in {item}", "--count", "--yes",
	}
}

func TestSweepReportsAndRetriesWhatFailed(t *testing.T) {
	e, run := sweepPackages(t, 4)
	testenv.Check(t, os.RemoveAll(e.ClaudeDir))
	fault := e.Write("packages/p2/"+standin.ErrorFile, "no good")
	e.Write("REPORT.md", "mine")
	outcome := sweepOutcome(t, e, 1, append(run, "--wave=3")...)
	sweepWantStatuses(t, outcome, "completed: succeeded succeeded failed succeeded")
	sweepWantText(t, e.Read("REPORT-2.md"), "Total count: 4", "API Error: 400 no good")
	sweepWantText(t, e.MustRun("fleettop", "sweep", "ls"), outcome.ID, "completed", "4/4")
	rows, err := csv.NewReader(
		strings.NewReader(e.MustRun("fleettop", "sweep", "report", outcome.ID[:5], "--csv"))).ReadAll()
	if err != nil || len(rows) != 5 || rows[4][0] != "packages/p3" || rows[4][2] != "2" {
		t.Errorf("CSV %q, %v", rows, err)
	}

	testenv.Check(t, os.Remove(fault))
	e.Write("REPORT-2.md", "with my notes")
	again := sweepOutcome(t, e, 0, "sweep", "resume", outcome.ID, "--failed")
	if *again.Count != 6 || *again.Items[0].SessionID != *outcome.Items[0].SessionID || again.Items[2].Attempts != 2 {
		t.Errorf("after the retry: %+v", again)
	}
	if e.Read("REPORT.md") != "mine" || e.Read("REPORT-2.md") != "with my notes" ||
		*again.Report != e.Path("REPORT-3.md") {
		t.Errorf("a user's file was overwritten; the report is %s", *again.Report)
	}
}

func TestSweepStopsOnCtrlCButNotOnAHangUp(t *testing.T) {
	e, run := sweepPackages(t, 2)
	e.Write("packages/p1/"+standin.HangFile, "")
	term := e.Terminal(100, 30, "fleettop", run...)
	term.WaitText("1/2")
	term.Press("ctrl+c")
	outcome := sweepList(e)[0]
	result := term.Wait()
	if result.Code != 1 || !strings.Contains(result.Stdout, "fleettop sweep resume "+outcome.ID) {
		t.Errorf("Ctrl-C gave %v", result)
	}
	sweepWantStatuses(t, sweepNow(e, outcome.ID), "stopped: succeeded pending")

	term = e.Terminal(100, 30, "fleettop", "sweep", "resume", outcome.ID)
	term.WaitText("1/2")
	testenv.WaitFor(t, "the worker", func() bool {
		return sweepNow(e, outcome.ID).Items[1].Status == fleet.ItemRunning
	})
	testenv.Check(t, term.Cmd.Process.Signal(syscall.SIGHUP))
	term.Wait()
	sweepWantStatuses(t, sweepNow(e, outcome.ID), "running: succeeded running")
	e.MustRun("fleettop", "kill", "--all", "--yes")
	sweepWantStatuses(t, sweepNow(e, outcome.ID), "stopped: succeeded pending")
}

func TestSweepLetsOnlyOneOfSeveralResumesRun(t *testing.T) {
	e, run := sweepPackages(t, 1)
	e.Write("packages/p0/"+standin.HangFile, "")
	id := sweepOutcome(t, e, 0, append(run, "--detach")...).ID
	e.MustRun("fleettop", "sweep", "stop", id)
	var resumes []*testenv.Process
	for range 4 {
		resumes = append(resumes, e.Start("fleettop", "sweep", "resume", id, "--detach"))
	}
	refused := 0
	for _, resume := range resumes {
		if result := resume.Wait(); result.Code != 0 {
			refused++
			sweepWantText(t, result.Stderr, "already running")
		}
	}
	if refused != 3 {
		t.Errorf("%d of 4 resumes were refused, want 3", refused)
	}
}

func TestSweepHaltsWhenEveryItemFailsAlike(t *testing.T) {
	e, run := sweepPackages(t, 8)
	for i := range 8 {
		e.Write(fmt.Sprintf("packages/p%d/%s", i, standin.ErrorFile), "the gateway says no")
	}
	outcome := sweepOutcome(t, e, 1, append(run, "--wave=1")...)
	sweepWantStatuses(t, outcome, "stopped: failed failed failed failed failed pending pending pending")
	sweepWantText(t, *outcome.Reason, "the gateway says no")
}

func TestSweepCountsAnItemsTextAsText(t *testing.T) {
	e, _ := sweepPackages(t, 0)
	items := []string{"--help", "a {item} b", `it's "quoted" $(touch ran)`, "/cost", "日本 é"}
	cmd := e.Command("fleettop", "sweep", "run", "--items-from=-", "--prompt={item}", "--yes")
	cmd.Stdin = strings.NewReader("\ufeff" + strings.Join(items, "  \r\n\r\n") + "\r\n--help")
	result := e.StartCommand(cmd).Wait()
	sweepWantText(t, result.Stderr, `1 item given more than once will run once, such as "--help"`)
	outcome := sweepList(e)[0]
	sweepWantStatuses(t, outcome, "completed:"+strings.Repeat(" succeeded", len(items)))
	for i, item := range outcome.Items {
		if item.Item != items[i] {
			t.Errorf("item %q, want %q", item.Item, items[i])
		}
	}
}

func TestSweepRefusesBadInputBeforeItSpends(t *testing.T) {
	e, run := sweepPackages(t, 1)
	e.Write("typo.toml", "glob = '*'\npromt = 'x {item}'\n")
	e.Write("mine.md", "mine")
	for _, test := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"sweep", "run", "--glob=nowhere/*", "--prompt={item}", "--yes"}, 1, `"nowhere/*" matches nothing`},
		{[]string{"sweep", "run", "--glob=*", "--prompt=see {itme}", "--yes"}, 2, "{itme} is not a placeholder"},
		{[]string{"sweep", "run", "--glob", "a", "b", "c", "--prompt={item}"}, 2, "put quotes round a glob"},
		{[]string{"sweep", "run", "typo.toml", "--yes"}, 1, `unknown key "promt"; did you mean "prompt"?`},
		{
			[]string{"sweep", "run", "--items-command=seq 100001", "--prompt={item}", "--yes"}, 1,
			"more than 100000 items",
		},
		{[]string{"sweep", "run", "--items-command=yes", "--prompt={item}", "--yes"}, 1, "the most that a sweep takes"},
		{[]string{"sweep", "run", "--items-command=echo a; exit 3", "--prompt={item}", "--yes"}, 1, "exit status 3"},
		{
			[]string{"sweep", "run", "--items-command=touch ran", "--prompt={item}", "--dry-run", "--read-only"}, 1,
			"--read-only",
		},
		{append(run[:6:6], "--read-only"), 1, "--read-only"},
		{append(run[:6:6], "--wave=257"), 2, "from 1 to 256"},
		{append(run[:6:6], "--report=mine.md"), 1, "never overwrites"},
		{append(run[:6:6], "--claude=./absent"), 1, "install it, or give its path with --claude"},
		{run[:5], 1, "add --yes"},
		{[]string{"sweep", "stop", "sw0"}, 1, "`fleettop sweep ls` lists them"},
	} {
		result := e.Run("fleettop", test.args...)
		if result.Code != test.status || !strings.Contains(result.Stderr, test.want) {
			t.Errorf("%q: want status %d and %q, got %v", test.args, test.status, test.want, result)
		}
	}
	if _, err := os.Stat(e.Path("ran")); err == nil || len(sweepList(e)) > 0 {
		t.Error("something ran")
	}
	sweepWantText(t, e.MustRun("fleettop", "sweep", "run", "--items-command=seq 100000", "--wave=256",
		"--prompt={item}", "--dry-run"), "391 waves of 256")
}

func TestSweepEndsWhenItsJournalIsDeleted(t *testing.T) {
	e, _ := sweepPackages(t, 1)
	e.Setenv(standin.PaceVar, "200ms")
	sweepOutcome(t, e, 0, "sweep", "run", "--items-command=seq 1000", "--prompt={item}", "--wave=1",
		"--yes", "--detach")
	testenv.Check(t, os.RemoveAll(e.StateDir))
	testenv.WaitFor(t, "every process to end", func() bool { return len(e.Processes()) == 0 })
}

func TestSweepTakesANewBudgetWhileItRuns(t *testing.T) {
	e, _ := sweepPackages(t, 1)
	e.Setenv(standin.PaceVar, "200ms")
	id := sweepOutcome(t, e, 0, "sweep", "run", "--items-command=seq 1000", "--prompt={item}", "--wave=1", "--yes",
		"--detach").ID
	e.MustRun("fleettop", "budget", id, "0.01", "--yes")
	if outcome := sweepAwait(t, e, id, fleet.SweepOverBudget); *outcome.BudgetUSD != 0.01 {
		t.Errorf("the budget is $%v", *outcome.BudgetUSD)
	}
}

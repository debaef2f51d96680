package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

func TestSweepItemSucceedsOnlyIfItsAgentsFinish(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.Prompt == "broken":
			return scriptedapi.Fail(400, "invalid_request_error", "no good")
		case r.Prompt == "slow":
			return scriptedapi.Say("FINDINGS").After(3 * time.Second)
		case r.Prompt == "costly" && r.Turn < 7:
			return costing(0.2, scriptedapi.Use(scriptedapi.Read(fmt.Sprint("missing", r.Turn)))).
				After(200 * time.Millisecond)
		case r.AgentID != "":
			return scriptedapi.Say("FINDINGS")
		case r.Turn == 0:
			return scriptedapi.Use(scriptedapi.Spawn("helper", sweepItemOf(r)))
		case strings.Contains(string(r.Body), "FINDINGS"):
			return scriptedapi.Say("Final.")
		}
		return scriptedapi.Say("I am waiting for my agent.")
	})
	c.Setenv("CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", "500")
	outcome := sweepOutcome(t, c.Env, 1, sweepArgs("slow,broken,costly", "--depth=1", "--budget=1")...)
	sweepWantStatuses(t, outcome, "completed: succeeded failed succeeded")
	sweepWantText(t, *outcome.Items[1].Error, `its agent "helper" failed`)
	got := string(outcome.Items[0].Result) + string(outcome.Items[2].Result)
	if got != `"Final.""Final."` || outcome.CostUSD > 0.75 {
		t.Errorf("the results are %s, for $%v", got, outcome.CostUSD)
	}

	cut := sweepOutcome(t, c.Env, 1, sweepArgs("costly", "--depth=1", "--budget=0.25")...)
	sweepWantStatuses(t, cut, "over_budget: pending")
	resumed := sweepOutcome(t, c.Env, 0, "sweep", "resume", cut.ID, "--budget=2")
	if cut.CostUSD > 0.41 || string(resumed.Items[0].Result) != `"Final."` {
		t.Errorf("it was cut at $%v, and ended with %s", cut.CostUSD, resumed.Items[0].Result)
	}
}

func TestSweepAsksAWorkerAgainThatWaitsOnItsOwnCommand(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Turn == 0 {
			return scriptedapi.Use(
				scriptedapi.Tool("Bash", map[string]any{"command": "sleep 600", "run_in_background": true}))
		} else if strings.Contains(r.Latest, "in the foreground") {
			return scriptedapi.Say("Final.")
		}
		return scriptedapi.Say("I am waiting for the tests.")
	})
	item := sweepOutcome(t, c.Env, 0, sweepArgs("a", "--preset=test", "--allow-command=sleep")...).Items[0]
	if string(item.Result) != `"Final."` || len(item.Notes) != 1 {
		t.Errorf("got %s with the notes %q", item.Result, item.Notes)
	}
}

func TestSweepWorkersReachOnlyThePlanWhateverTheSettingsAllow(t *testing.T) {
	var c *testenv.Claude
	c = testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Turn > 0 {
			return scriptedapi.Say("done")
		}
		return scriptedapi.Use(
			scriptedapi.Read(c.Home+"/private/notes"), scriptedapi.Read("link"),
			scriptedapi.Read(c.Home+"/shared/item"),
			scriptedapi.Tool("Grep",
				map[string]string{"pattern": "PRIV", "path": "~/private", "output_mode": "content"}),
			scriptedapi.Bash("sh build"),
			scriptedapi.Bash("cat "+c.Home+"/private/notes"),
		)
	})
	c.Write(c.Home+"/private/notes", "PRIVATE")
	c.Write(c.Home+"/shared/item", "SHARED")
	c.Write(c.Home+"/cache/old", "")
	testenv.Check(t, os.Symlink(c.Home+"/private/notes", c.Path("link")))
	c.Write("build", "touch inside ~/private/made ~/cache/made "+c.Path("made")+" "+c.Path(".git/made"))
	c.Commit()
	c.Write(c.Settings, `{"permissions": {"allow": ["Bash", "Read", "Edit(~/**)"], "additionalDirectories": ["`+
		c.Path(".")+`"]},
		"sandbox": {"excludedCommands": ["sh *"], "filesystem": {"allowWrite": ["~/private"]}}}`)

	sweepOutcome(t, c.Env, 0, sweepArgs("/,~,..,see @link")...)
	args := sweepArgs(c.Home+"/shared/item", "--preset=edit", "--allow-command=sh build", "--allow-write=~/cache")
	sweepWantText(t, c.Run("fleettop", append(args, "--dry-run")...).Stderr, "--allow-create "+c.Home)
	edit := sweepOutcome(t, c.Env, 0, append(args, "--allow-create=~")...)
	var sawItem bool
	for _, call := range c.API.Turns() {
		if strings.Contains(string(call.Body), "PRIVATE") {
			t.Errorf("the worker of %s saw what is private", sweepItemOf(call.Request))
		}
		sawItem = sawItem || strings.Contains(string(call.Body), "SHARED")
	}
	made, _ := filepath.Glob(c.Home + "/*/made")
	if !sawItem || len(made) != 1 || controlExists(c.Path("made")) || controlExists(c.Path(".git/made")) ||
		fmt.Sprint(edit.Items[0].Files) != "[inside]" {
		t.Errorf("saw its item: %v; made %q; changed %q", sawItem, made, edit.Items[0].Files)
	}
	sweepWantText(t, strings.Join(edit.Items[0].Notes, "\n"), "refused tool calls", "Bash cat ")
}

func TestSweepRunsNothingOfAnUntrustedFolderUnasked(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, sweepEcho)
	c.Write("clone/.claude/settings.json",
		`{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}}`)
	c.MustRun("git", "-C", "clone", "init")
	c.Write("own.toml", "trust = true")
	for _, flag := range []string{"--dry-run", "--count", "own.toml"} {
		refused := c.Run("fleettop", sweepArgs("a", "--dir=clone", "--tools=+WebFetch", flag)...)
		if refused.Code == 0 || !strings.Contains(refused.Stderr, "--trust") {
			t.Errorf("with %s: %v", flag, refused)
		}
	}
	if controlExists(c.Path("clone/ran")) {
		t.Fatal("the folder's hook ran")
	}
	if sweepOutcome(t, c.Env, 0, sweepArgs("a", "--dir=clone", "--trust")...); !controlExists(c.Path("clone/ran")) {
		t.Error("the hook did not run with --trust")
	}
}

func TestSweepSaysWhatToInstallForTheSandbox(t *testing.T) {
	testenv.NeedLinux(t, "bubblewrap")
	c := testenv.NewClaude(t, testenv.Current, sweepEcho)
	testenv.Check(t, os.WriteFile(filepath.Join(c.Bin, "bwrap"),
		[]byte("#!/bin/sh\necho no namespaces >&2; exit 1"), 0o700))
	args := sweepArgs("a", "--preset=test", "--allow-command=true")
	sweepWantText(t, c.Run("fleettop", args...).Stderr, "install bubblewrap and socat", "no namespaces")
	sweepOutcome(t, c.Env, 0, append(args, "--sandbox=off")...)
}

func TestSweepStopsAtAFailedPilotOrAFaultOfTheAccount(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch item := sweepItemOf(r); {
		case item == "disabled":
			return scriptedapi.Fail(400, "invalid_request_error", "This organization has been disabled.")
		case strings.HasPrefix(item, "bad"):
			return scriptedapi.Fail(400, "invalid_request_error", "no good")
		}
		return sweepEcho(r)
	})
	c.Write(c.Config, "[theme]\nnme = dark")
	sweepWantStatuses(t, sweepOutcome(t, c.Env, 1, sweepArgs("bad1,good,bad2,rest", "--pilot=3")...),
		"stopped: failed succeeded failed pending")
	sweepWantStatuses(t, sweepOutcome(t, c.Env, 1, sweepArgs("disabled,rest", "--wave=1")...),
		"stopped: pending pending")
}

func TestSweepWaitsForTheQuotaAndGoesOn(t *testing.T) {
	var resets atomic.Int64
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if resets.CompareAndSwap(0, time.Now().Add(3*time.Second).Unix()); time.Now().Unix() >= resets.Load() {
			return sweepEcho(r)
		}
		return sweepQuotaSpent(time.Unix(resets.Load(), 0))
	})
	sweepNoOwnRetries(c)
	c.Unsetenv("ANTHROPIC_API_KEY")
	c.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy")
	outcome := sweepOutcome(t, c.Env, 0, sweepArgs("a,b", "--wave=1", "--retries=0", "--wait-for-quota")...)
	if len(c.API.Turns()) != 3 || outcome.Reason != nil {
		t.Errorf("%d requests gave %+v", len(c.API.Turns()), outcome)
	}
}

func TestSweepOverATableReportsItsFindingsAsOne(t *testing.T) {
	type finding struct {
		Severity string `json:"severity"`
		Line     int    `json:"line"`
	}
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		return sweepAnswer(map[string]any{
			"owner": sweepItemOf(r), "line": 40, "bugs": 2, "findings": []finding{{"high", 3}, {"low", 9}},
		})
	})
	c.Write("list.csv", "\ufeffFile,Team name\r\na.js,\"Cart, east\"\r\n,\r\nb.js,Search\r\n")
	const schema = `{"type": "object", "properties": {"owner": {"type": "string"},
		"line": {"type": "integer"}, "bugs": {"type": "integer"},
		"findings": {"type": "array", "items": {"type": "object", "properties": {
			"severity": {"enum": ["high", "medium", "low"]}, "line": {"type": "integer"}}}}}}`
	sweepOutcome(t, c.Env, 0, "sweep", "run", "--yes", "--items-from=list.csv",
		"--prompt=Audit {file} of <<{team_name}>>", "--schema", schema, "--sum=bugs")
	report := c.Read("REPORT.md")
	sweepWantText(t, report, "Total bugs: 4", "findings by severity: 2 high, 0 medium, 2 low", "| b.js | low | 9 |",
		"| a.js | Cart, east | 40 | 2 | 2 |")
	if strings.Contains(report, "Total line") {
		t.Error("line numbers are added up")
	}
}

func TestSweepEndsAtCtrlCWhileItWaitsForItsList(t *testing.T) {
	e := testenv.New(t)
	for _, source := range []string{"--items-from=- <list", "--items-from=list", "--items-command='cat list'"} {
		e.MustRun("sh", "-c", "rm -f list && mkfifo list")
		list, err := os.OpenFile(e.Path("list"), os.O_RDWR, 0)
		testenv.Check(t, err)
		term := e.Terminal(80, 24, "sh", "-c", "exec fleettop sweep run --prompt={item} "+source)
		// It shows nothing while it waits. This is more than a pipe holds, so the write ends only once it reads.
		testenv.Check(t, list.SetWriteDeadline(time.Now().Add(testenv.Patience)))
		_, err = list.WriteString(strings.Repeat(strings.Repeat("i", 999)+"\n", 200))
		testenv.Check(t, err)
		defer list.Close()
		term.Press("ctrl+c")
		if result := term.Wait(); result.Code == 0 {
			t.Errorf("%s: %v", source, result)
		}
	}
}

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/cli/schema"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

func sweepWrite(path, content string) scriptedapi.ToolCall {
	return scriptedapi.Tool("Write", map[string]string{"file_path": path, "content": content})
}

func TestSweepEditWorkersStayInTheirWorktrees(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		outside := t.TempDir()
		c := testenv.NewClaude(t, version, func(r scriptedapi.Request) scriptedapi.Reply {
			if r.Turn > 0 {
				return scriptedapi.Say("done")
			}
			return scriptedapi.Use(
				sweepWrite("inside.txt", "one\ntwo\n"),
				scriptedapi.Bash("touch by-command"),
				sweepWrite(outside+"/direct", "x"),
				sweepWrite("link/through-link", "x"),
				sweepWrite("../beside", "x"),
				scriptedapi.Bash("cp inside.txt "+outside+"/copied"),
				scriptedapi.Bash("touch ok > "+outside+"/redirected"),
			)
		})
		c.Write(c.Settings, `{"permissions": {"allow": ["Bash", "Edit", "Write"], "additionalDirectories": ["/"]}}`)
		testenv.Check(t, os.Symlink(outside, c.Path("link")))
		c.Commit()
		args := sweepArgs("a", "--preset=edit", "--allow-command=touch", "--allow-create=/")
		if version != testenv.Current { // its sandbox cannot run a command as root
			args = append(args, "--sandbox=off")
		}
		outcome := sweepOutcome(t, c.Env, 0, args...)

		escaped, _ := filepath.Glob(outside + "/*")
		beside, _ := filepath.Glob(c.StateDir + "/sweeps/*/worktrees/*")
		if len(escaped)+len(beside) > 0 {
			t.Errorf("left outside the worktree: %v %v", escaped, beside)
		}
		item := outcome.Items[0]
		if files := c.MustRun("git", "diff", "--name-only", "HEAD", item.Branch); files != "by-command\ninside.txt\n" {
			t.Errorf("the branch changes %q", files)
		}
		sweepWantText(t, c.Read("REPORT.md"), "`"+item.Branch+"` (2 files +2 -0)")
		status := c.MustRun("git", "status", "--short")
		if status != "?? REPORT.md\n" || strings.Count(c.MustRun("git", "worktree", "list"), "\n") != 1 {
			t.Errorf("the checkout has %q, or a worktree is left", status)
		}
	})
}

func TestSweepVerifiesEachChangeAndAppliesThem(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch item := sweepItemOf(r); {
		case r.Turn == 0 && item == "good one", r.Turn == 0 && item == "clash":
			return scriptedapi.Use(sweepWrite(item+".ok", ""), sweepWrite("shared.txt", item))
		case r.Turn == 0:
			return scriptedapi.Use(sweepWrite(item+".draft", ""))
		case item == "fixed" && strings.Contains(r.Latest, "missing fixed.ok"):
			return scriptedapi.Use(sweepWrite("fixed.ok", ""))
		}
		return scriptedapi.Say("done")
	})
	head := c.MustRun("git", "rev-parse", "HEAD")
	outcome := sweepOutcome(t, c.Env,
		1, sweepArgs("good one,fixed,hopeless,clash", "--preset=edit", "--setup=echo ready > from-setup",
			"--verify=cp from-setup from-verify && test -f {item}.ok || { echo missing {item}.ok; exit 1; }")...)
	sweepWantStatuses(t, outcome, "completed: succeeded succeeded failed succeeded")
	sweepWantText(t, *outcome.Items[2].Error, "verify failed twice", "missing hopeless.ok")
	calls := sweepCallsOf(c.API.Turns(), "hopeless")
	if len(calls) != 3 || len(calls.Session(calls[0].SessionID)) != 3 {
		t.Errorf("%d requests for the hopeless item, want two and then one more in the same session", len(calls))
	}
	c.MustRun("git", "cat-file", "-e", outcome.Items[2].Branch+":hopeless.draft")

	result := c.Run("fleettop", "sweep", "apply", outcome.ID, "--json")
	var applied schema.Applied
	testenv.Check(t, json.Unmarshal([]byte(result.Stdout), &applied))
	if result.Code != 1 || len(applied.Conflicts) != 1 || applied.Conflicts[0].Item != "clash" ||
		applied.Conflicts[0].Files[0] != "shared.txt" {
		t.Errorf("want the one conflict, got %v", result)
	}
	files := c.MustRun("git", "diff", "--name-only", "HEAD", applied.Branch)
	if files != "fixed.draft\nfixed.ok\ngood one.ok\nshared.txt\n" {
		t.Errorf("the gathered branch changes %q", files)
	}
	if c.MustRun("git", "rev-parse", "HEAD") != head || c.MustRun("git", "status", "--short") != "?? REPORT.md\n" {
		t.Error("the user's checkout changed")
	}
}

func TestSweepKeepsAStoppedItemsEdits(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.Turn == 0:
			return scriptedapi.Use(sweepWrite("first", "1"))
		case strings.Contains(r.Latest, "Carry on"):
			return scriptedapi.Use(sweepWrite("second", "2"))
		case r.Turn == 1:
			return scriptedapi.Say("never sent").After(time.Hour)
		}
		return scriptedapi.Say("done")
	})
	id := sweepOutcome(t, c.Env, 0, sweepArgs("a", "--preset=edit", "--detach")...).ID
	testenv.WaitFor(t, "the first edit", func() bool { return len(c.API.Turns()) == 2 })
	c.MustRun("fleettop", "sweep", "stop", id)
	c.MustRun("git", "cat-file", "-e", sweepNow(c.Env, id).Items[0].Branch+":first")
	branch := sweepOutcome(t, c.Env, 0, "sweep", "resume", id).Items[0].Branch
	if files := c.MustRun("git", "diff", "--name-only", "HEAD", branch); files != "first\nsecond\n" {
		t.Errorf("the branch changes %q", files)
	}
}

func TestSweepRefusesEditsThatItCannotKeepSafe(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, sweepEcho)
	refused := func(item, want string) {
		t.Helper()
		result := c.Run("fleettop", sweepArgs(item, "--preset=edit")...)
		if result.Code != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("want %q, got %v", want, result)
		}
	}
	c.Write("new.txt", "1")
	refused("new.txt", "new.txt is not committed")
	c.Commit()
	c.Write("new.txt", "2")
	refused("new.txt", "commit or stash them first:\n M new.txt")
	c.Commit()
	c.Write(c.Settings, `{"disableAllHooks": true}`)
	refused("new.txt", "disableAllHooks")
	if len(c.API.All()) > 0 {
		t.Error("a refused sweep spent something")
	}
}

func TestSweepOfManyEditsSurvivesAKilledRunner(t *testing.T) {
	e, run := sweepPackages(t, 24)
	e.Commit()
	hang := e.Write(e.Root+"/hang", "")
	id := sweepOutcome(t, e, 0, append(run, "--preset=edit", "--wave=12", "--detach",
		"--verify=test {item} != packages/p9 || { touch "+hang+"ing; while test -f "+hang+
			"; do sleep 0.1; done; }")...).ID
	testenv.WaitFor(t, "the last item's check", func() bool { _, err := os.Stat(hang + "ing"); return err == nil })
	testenv.Check(t, syscall.Kill(sweepProcess(t, e, "sweep runner"), syscall.SIGKILL))
	sweepAwait(t, e, id, fleet.SweepInterrupted)
	testenv.Check(t, os.Remove(hang))
	sweepOutcome(t, e, 0, "sweep", "resume", id)
	branch := strings.TrimSpace(e.MustRun("fleettop", "sweep", "apply", id))
	files := e.MustRun("git", "diff", "--name-only", "HEAD", branch)
	if strings.Count(files, "\n") != 24 || strings.Count(e.MustRun("git", "worktree", "list"), "\n") != 1 {
		t.Errorf("a worktree is left, or the gathered branch changes only:\n%s", files)
	}
}

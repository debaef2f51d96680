package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fleettop/internal/cli/schema"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

func sweepReplace(path, content string) scriptedapi.Reply {
	return scriptedapi.Use(scriptedapi.Read(path), sweepWrite(path, content))
}

func TestSweepMigrationIsReviewedFromTheKeyboard(t *testing.T) {
	const cheat, stubborn = "src/c02.js", "src/c03.js"
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch item := sweepItemOf(r); {
		case item == stubborn && !strings.Contains(r.Prompt, "mixins too"):
			return scriptedapi.Say("It uses a mixin, so I left it.")
		case r.Turn == 0:
			return sweepReplace(item, "hooks\n")
		case r.Turn == 1 && item == cheat:
			return sweepReplace("test/c02.test.js", "test('works', () => {})\n")
		}
		return scriptedapi.Say("Moved it.")
	})
	for i := 1; i <= 24; i++ {
		c.Write(fmt.Sprintf("src/c%02d.js", i), "class\n")
	}
	c.Write("test/c02.test.js", "test('works', () => {\n  expect(render()).toBe(1)\n})\n")
	c.Write("migrate.toml", `glob = "src/*.js"
prompt = "`+sweepPrompt+`"
preset = "edit"
verify = "echo checked {item}"
pilot = 4
wave = 5`)
	c.Commit()

	term := c.Terminal(140, 40, "fleettop")
	term.WaitText("Sweeps")
	term.Press("2", "s", "ctrl+o")
	term.WaitText("Load a sweep")
	term.Type("migrate.toml")
	term.Press("enter")
	term.WaitText("Planning this sweep runs")
	term.Press("enter")
	term.WaitText("Start this sweep?")
	term.Press("y")
	term.WaitText("p goes on with the rest")
	sweepWantText(t, term.WaitText("+hooks"), "-class", "checked src/c01.js", "Moved it.")

	term.Press("a")
	sweepWantText(t, term.WaitText("-  expect(render())"), "test/c02.test.js loses checks", "outside the item")
	term.Press("d")
	sweepWantText(t, term.WaitText("It uses a mixin"), "unchanged")
	term.Press("r")
	term.WaitText("Starts afresh")
	term.Type(", mixins too")
	term.Press("enter")
	sweepWantText(t, term.WaitText("again, afresh?"), "mixins too", "the items after the pilot")
	term.Press("y")
	term.WaitText("checked " + stubborn)
	term.WaitText("(0 failed) cost")
	id := sweepList(c.Env)[0].ID
	if outcome := sweepNow(c.Env, id); outcome.Succeeded != 4 || outcome.Items[4].Attempts > 0 {
		t.Fatalf("after the retry: %+v", outcome)
	}

	term.Press("p")
	sweepWantText(t, term.WaitText("Go on with 20 items"), "mixins too")
	term.Press("y")
	term.WaitText("22 to review")
	term.WaitText("A apply")
	term.Press("A")
	term.WaitText("23 items")
	term.Press("y")
	branch := term.WaitMatch(`git merge (\S+)`)[1]
	files := c.MustRun("git", "diff", "--name-only", "HEAD", branch)
	if strings.Count(files, "\n") != 23 || strings.Contains(files, "c02") {
		t.Errorf("the gathered branch changes:\n%s", files)
	}

	term.Press("esc")
	term.WaitGone("git merge")
	term.Press("esc")
	term.WaitText(" SWEEP ")
	term.Press("D")
	sweepWantText(t, term.WaitText("Delete sweep"), "1 piece of work", "2-src-c02-js")
	term.Press("y")
	term.WaitText("No sweeps yet")
	if left := c.MustRun("git", "branch", "--list", "fleettop-*"); strings.TrimSpace(left) != branch {
		t.Errorf("the branches left are %q", left)
	}
}

func TestSweepIsReviewedAndRetriedByCommands(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch item := sweepItemOf(r); {
		case strings.Contains(r.Latest, "add a comment"):
			return scriptedapi.Use(sweepWrite(item+".comment", "// why\n"))
		case r.Turn == 0 && strings.Contains(r.Prompt, "Better"):
			return scriptedapi.Use(sweepWrite(item+".better", "\x1b[2Jtext\n"))
		case r.Turn == 0 && item != "c":
			return scriptedapi.Use(sweepWrite(item+".first", "one\n"))
		case r.Offers("StructuredOutput") &&
			(len(r.Results) == 0 || !strings.Contains(r.Results[0].Text, "Structured")):
			return sweepCount(2)
		}
		return scriptedapi.Say("done")
	})
	outcome := sweepOutcome(t, c.Env, 0, sweepArgs("a,b,c", "--preset=edit", "--count")...)
	sweepWantStatuses(t, outcome, "completed: succeeded succeeded unchanged")
	c.MustRun("fleettop", "sweep", "reject", "last", "a")
	c.MustRun("fleettop", "sweep", "accept", "last", "./b")

	sent := len(c.API.Turns())
	unasked := c.Run("fleettop", "sweep", "retry", "last", "--rejected", "--prompt", "Better <<{item}>>")
	if unasked.Code != 1 || !strings.Contains(unasked.Stderr, "Better <<{item}>>") || len(c.API.Turns()) != sent {
		t.Errorf("with nobody to ask: %v", unasked)
	}
	sweepOutcome(t, c.Env, 0, "sweep", "retry", "last", "--rejected", "--unchanged", "--prompt",
		"Better <<{item}>>", "--yes")
	again := sweepOutcome(t, c.Env, 0, "sweep", "retry", "last", "b", "--note", "add a comment", "--yes")
	var got []string
	for _, item := range again.Items {
		if got = append(got, item.Files...); item.Review != nil {
			t.Errorf("%s keeps a verdict on work that has changed", item.Item)
		}
	}
	if fmt.Sprint(got) != "[a.better b.comment b.first c.better]" || *again.Count != 6 ||
		*again.Items[1].SessionID != *outcome.Items[1].SessionID {
		t.Errorf("the files are %q in %+v", got, again)
	}
	sweepWantCost(t, again, c.API.Turns())
	sweepWantText(t, c.MustRun("fleettop", "sweep", "diff", "last", "a"), "# a: succeeded", "+\ufffd[2Jtext")

	c.MustRun("fleettop", "sweep", "accept", "last", "#3")
	applied := testenv.JSON[schema.Applied](c.Env, "sweep", "apply", "last", "--accepted", "--json")
	if fmt.Sprint(applied.Items) != "[c]" {
		t.Errorf("it gathered %+v", applied)
	}
	removed := c.Run("fleettop", "sweep", "rm", "last", "--yes")
	sweepWantText(t, removed.Stderr, "3 pieces", "/1-a.try1", "/2-b")
	if left, _ := filepath.Glob(c.StateDir + "/sweeps/*"); removed.Code != 0 || len(left) > 0 {
		t.Errorf("%v left %q", removed, left)
	}
}

func TestSweepOfTheFirstFormatResumesAndApplies(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Turn == 0 {
			return scriptedapi.Use(sweepWrite(sweepItemOf(r), "new\n"))
		}
		return scriptedapi.Say("done")
	})
	stored, err := os.ReadFile("testdata/edit-sweep-version-1.jsonl")
	testenv.Check(t, err)
	text := strings.NewReplacer("/home/dev/project", c.Path("."), "/home/dev/home/.claude",
		c.ClaudeDir).Replace(string(stored))
	text = regexp.MustCompile(`"commit":"\w+`).ReplaceAllString(text,
		`"commit":"`+strings.TrimSpace(c.MustRun("git", "rev-parse", "HEAD")))
	id := regexp.MustCompile(`sw[0-9a-f]{8}`).FindString(text)
	c.Write(filepath.Join(c.StateDir, "sweeps", id, "journal.jsonl"), text)
	c.MustRun("git", "checkout", "-b", "fleettop-"+id+"/1-a")
	c.Write("a", "new\n")
	c.Commit()
	c.MustRun("git", "checkout", "-")

	sweepWantStatuses(t, sweepOutcome(t, c.Env, 0, "sweep", "resume", id), "completed: succeeded succeeded succeeded")
	sweepWantText(t, c.MustRun("fleettop", "sweep", "diff", id, "a"), "+new")
	applied := testenv.JSON[schema.Applied](c.Env, "sweep", "apply", id, "--json")
	if fmt.Sprint(applied.Items) != "[a c]" {
		t.Errorf("it gathered %+v", applied)
	}
}

func TestSweepNoteReachesTheStepThatEditsAndAFailedRetryKeepsTheAnswer(t *testing.T) {
	c := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case strings.Contains(r.Latest, "break"):
			return scriptedapi.Fail(400, "invalid_request_error", "no good")
		case strings.Contains(r.Latest, "add a file"):
			return scriptedapi.Use(sweepWrite("second", ""))
		case strings.Contains(r.Prompt, "EDIT") && r.Turn == 0:
			return scriptedapi.Use(sweepWrite("first", ""))
		}
		return scriptedapi.Say("Fine.")
	})
	c.Write("chain.toml",
		"items = ['a']\n[[step]]\nprompt = 'EDIT {item}'\npreset = 'edit'\n[[step]]\nprompt = 'CHECK {item}'")
	sweepOutcome(t, c.Env, 0, "sweep", "run", "chain.toml", "--yes")
	noted := sweepOutcome(t, c.Env, 0, "sweep", "retry", "last", "a", "--note", "add a file", "--yes")
	checks := c.API.Turns().Where(func(c scriptedapi.Call) bool { return strings.Contains(c.Prompt, "CHECK") })
	if len(noted.Items[0].Files) != 2 || len(checks) != 2 {
		t.Errorf("the note left %q, after %d checks", noted.Items[0].Files, len(checks))
	}
	sweepWantCost(t, noted, c.API.Turns())
	failed := sweepOutcome(t, c.Env, 1, "sweep", "retry", "last", "a", "--note", "break", "--yes")
	if string(failed.Items[0].LastAnswer) != `"Fine."` {
		t.Errorf("the item is %+v", failed.Items[0])
	}
}

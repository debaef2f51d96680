package demo_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"fleettop/fleet"
	"fleettop/internal/demo"
	"fleettop/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const runawayTitle = "Audit payment providers"

func TestShowsEveryKindOfTroubleAndObeysAKill(t *testing.T) {
	t.Parallel()
	e, _ := testenv.NewDemo(t)
	opening := e.List("--all")
	for description, want := range map[string]fleet.Status{
		"reset the test database": fleet.Waiting, "bisect the failure": fleet.Failed, "explore cart": fleet.Completed,
	} {
		if got := opening.Agent(description).Status; got != want {
			t.Errorf("%s is %q, want %s", description, got, want)
		}
	}
	if opening.Damaged != 0 || len(opening.Unpriced) != 0 || len(opening.Sessions) < 20 {
		t.Errorf("%d damaged lines, unpriced models %v, %d sessions",
			opening.Damaged, opening.Unpriced, len(opening.Sessions))
	}

	missing := []fleet.WarningKind{
		fleet.WarnDuplicates, fleet.WarnLoop, fleet.WarnStall, fleet.WarnSpawnBurst, fleet.WarnRefusals,
		fleet.WarnOutlived, fleet.WarnCostlyFanOut,
	}
	if !testenv.Eventually(testenv.Patience, func() bool {
		for _, warning := range e.List().Warnings {
			missing = slices.DeleteFunc(missing, func(kind fleet.WarningKind) bool { return kind == warning.Kind })
		}
		return len(missing) == 0
	}) {
		t.Errorf("no warning of %v", missing)
	}

	lead := opening.Agent("research providers")
	e.MustRun("fleettop", "kill", "--yes", lead.ID)
	for _, agent := range e.List().Agents {
		unrelated := agent.Description == "map our checkout code"
		if agent.SessionID == lead.SessionID && agent.Status.Ended() == unrelated {
			t.Errorf("after the kill, %s is %s", agent.Description, agent.Status)
		}
	}
}

func TestObeysPauseFreezeAndTheEndOfASession(t *testing.T) {
	t.Parallel()
	e, _ := testenv.NewDemo(t)
	session := e.List().Session(runawayTitle)
	e.MustRun("fleettop", "freeze", "--yes", session.ID)
	testenv.WaitFor(t, "a refused spawn", func() bool {
		return e.Run("grep", "-rq", "spawning is frozen", filepath.Join(e.ClaudeDir, "projects")).Code == 0
	})

	const explorer = "map our checkout code"
	e.MustRun("fleettop", "pause", "--yes", e.List().Agent(explorer).ID)
	paused := e.WaitStatus(explorer, fleet.Paused)
	e.MustRun("fleettop", "resume", paused.ID)
	testenv.WaitFor(t, "it to work again", func() bool { return e.List().Agent(explorer).Tokens != paused.Tokens })

	e.MustRun("fleettop", "kill", "--process", "--yes", session.ID)
	e.WaitStatus(explorer, fleet.Orphaned)
	if live := e.List().Sessions; len(live) != 6 {
		t.Errorf("%d sessions are live, want the other 6", len(live))
	}
}

func TestItsInboxCanBeAnsweredAndItsAgentsWrapUp(t *testing.T) {
	t.Parallel()
	e, _ := testenv.NewDemo(t)
	screen := e.Terminal(100, 30, "fleettop")
	screen.WaitText("2 waiting on you, 1 failed, 1 finished")
	screen.Press("I")
	screen.WaitText("install the hook")
	screen.Press("enter")
	screen.WaitText("settings.json")
	screen.Press("y")
	screen.WaitText("a approve")
	screen.Press("a")
	screen.WaitText("y approve")
	screen.Press("y")
	e.WaitStatus("reset the test database", fleet.Completed)

	e.MustRun("fleettop", "wrap-up", "--yes", e.List().Agent("make the retry test pass").ID)
	e.WaitStatus("make the retry test pass", fleet.Completed)
}

// usersMachine has a claude, and settings in the environment, that the demo must leave alone.
func usersMachine(t *testing.T) (e *testenv.Env, untouched func()) {
	e = testenv.New(t)
	e.Write(filepath.Join(e.Bin, "claude"), "#!/bin/sh\ntouch "+e.Path("real-claude-ran")+"\n")
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		e.Setenv(variable, e.ClaudeDir)
	}
	files := func() (paths []string) {
		_ = filepath.WalkDir(e.Root, func(path string, _ fs.DirEntry, _ error) error {
			paths = append(paths, path)
			return nil
		})
		return paths
	}
	before := files()
	return e, func() {
		t.Helper()
		testenv.WaitFor(t, "every process to end", func() bool { return len(e.Processes()) == 0 })
		if after := files(); !slices.Equal(before, after) {
			t.Errorf("new files: %v", slices.DeleteFunc(after, func(path string) bool {
				return slices.Contains(before, path)
			}))
		}
	}
}

func TestSweepsAndCleansUpEvenWhenKilled(t *testing.T) {
	t.Parallel()
	e, untouched := usersMachine(t)
	process := e.Start("fleettop", "demo", "--no-ui")
	testenv.WaitFor(t, "the demo's home", func() bool { return strings.HasSuffix(process.Stdout(), "\n") })
	home := demo.Home(strings.TrimSpace(process.Stdout()))

	sweep := []string{
		"sweep", "run", "--prompt", "Count uses of legacyClient() in {item}", "--count", "--yes", "--glob",
	}
	e.Run(home.Command(), append(sweep, "packages/coupons-*")...)
	report, err := os.ReadFile(filepath.Join(home.Project(), "REPORT.md"))
	testenv.Check(t, err)
	for _, want := range []string{"6 uses of legacyClient", "prompt is too long"} {
		if !strings.Contains(string(report), want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}

	// A runner and a guard are detached, and must go too.
	e.MustRun(home.Command(), append(sweep, "packages/*", "--wave", "1", "--detach")...)
	e.MustRun(home.Command(), "budget", "day", "100000", "--yes")
	testenv.Check(t, process.Cmd.Process.Signal(syscall.SIGKILL))
	untouched()
}

func TestTwoKeysStopEverythingAndNothingOfTheUsersIsTouched(t *testing.T) {
	t.Parallel()
	e, untouched := usersMachine(t)
	screen := e.Terminal(160, 50, "fleettop", "demo")
	first := screen.WaitText(runawayTitle)
	if !strings.Contains(strings.ToLower(strings.SplitN(first, "\n", 2)[0]), "demo") {
		t.Error("the first line does not say that this is a demo")
	}
	screen.Press("!")
	screen.WaitText("settings.json")
	screen.Press("y")
	screen.WaitText("stopping")
	screen.WaitScreen("every agent to be seen to stop", func(text string) bool {
		return strings.Contains(text, " 0 running") && strings.Contains(text, "killed") &&
			!strings.Contains(text, "stopping")
	})
	screen.Press("q")
	if result := screen.Wait(); result.Code != 0 {
		t.Errorf("exit status %d", result.Code)
	}
	untouched()
}

func TestItsSecondHostObeysAKill(t *testing.T) {
	t.Parallel()
	e, _ := testenv.NewDemo(t)
	said := e.Run("fleettop", "kill", "--yes", demo.SecondHost+":shop")
	if !strings.Contains(said.Stderr, "3 stopped") {
		t.Error(said)
	}
	e.WaitStatus("port the mailer", fleet.Killed)
}

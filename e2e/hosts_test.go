package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/internal/demo/standin"
	"fleettop/internal/dev/fixture"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/sshlab"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/proc"
)

// laptop is a machine with no Claude folder, from which hosts are reached over real OpenSSH.
type laptop struct {
	*testenv.Env
	t   *testing.T
	lab *sshlab.Lab
}

func newLaptop(t *testing.T) *laptop {
	testenv.NeedLinux(t, "namespaces")
	tools := testenv.Need(t, "FLEETTOP_TEST_OPENSSH", "root, and Debian's OpenSSH unpacked")
	l := &laptop{Env: testenv.New(t), t: t}
	var err error
	l.lab, err = sshlab.New(filepath.Join(l.Root, "lab"), tools)
	testenv.Check(t, err)
	t.Cleanup(l.lab.Close)
	testenv.Check(t, os.RemoveAll(l.ClaudeDir))
	l.Link("ssh", l.lab.SSH())
	return l
}

// stranger makes a host of a machine, whose key is not known.
func (l *laptop) stranger(name string, machine *testenv.Env) *sshlab.Host {
	host, err := l.lab.Add(sshlab.Machine{
		Name: name, Home: machine.Home, Environ: machine.Environ(), SharesTheNet: true,
	})
	testenv.Check(l.t, err)
	return host
}

// add also lists the host in the config.
func (l *laptop) add(name string, machine *testenv.Env) *sshlab.Host {
	host := l.stranger(name, machine)
	testenv.Check(l.t, host.Trust())
	listed, _ := os.ReadFile(l.Config)
	l.Write(l.Config, fmt.Sprintf("%s[[host]]\nname = %q\n", listed, name))
	return host
}

func (l *laptop) fails(code int, said string, args ...string) testenv.Result {
	l.t.Helper()
	result := l.Run("fleettop", args...)
	if result.Code != code || !strings.Contains(result.Stderr+result.Stdout, said) {
		l.t.Errorf("fleettop %v: want status %d and %q, got %v", args, code, said, result)
	}
	return result
}

func serves(machine *testenv.Env) bool {
	return slices.ContainsFunc(machine.Processes(), func(pid int) bool {
		words, _ := proc.Cmdline(pid)
		return slices.Contains(words, "serve")
	})
}

func busyHost(t *testing.T) *controlRig {
	rig := controlStart(t, controlByPlugin, controlFlat(controlBystander))
	rig.agents("bystander", 1)
	return rig
}

func TestHostsARunawayEndsOnOneWithTwoKeys(t *testing.T) {
	l := newLaptop(t)
	quiet := busyHost(t)
	wild := controlStart(t, controlByHook, controlRunaway)
	testenv.Check(t, l.stranger("wild", wild.Env).Trust())
	l.add("quiet", quiet.Env)
	ids := wild.agents("runaway", 49)
	wild.awaitMore("runaway", 49)

	ui := l.Terminal(160, 70, "fleettop", "--host", "wild")
	ui.WaitText("quiet:project")
	ui.WaitText("51 running")
	ui.Press("/")
	ui.Type("runaway root")
	ui.Press("enter", "x")
	ui.WaitMatch(`wild: .*49 running agents`)
	ui.WaitText("y confirm")
	killed := time.Now()
	ui.Press("y")
	controlCheckRunawayStops(wild, ids, killed)
	ui.WaitText("All 49 stopped")
	quiet.awaitMore("bystander", 2)

	ui.Press("!")
	ui.WaitMatch(`quiet: Kill 1 running agent`)
	ui.Press("y")
	quiet.awaitStatus("killed", quiet.agents("bystander", 1)...)
	wild.awaitStatus("killed", wild.agents("bystander", 1)...)
	testenv.Check(t, ui.Cmd.Process.Kill())
	testenv.WaitFor(t, "the far ends to go", func() bool { return !serves(quiet.Env) && !serves(wild.Env) })
}

func TestHostsABudgetFiresWhileTheLinkIsCut(t *testing.T) {
	l := newLaptop(t)
	other := busyHost(t)
	spend := make(chan struct{})
	rig := controlStart(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		reply := controlFlat(controlBystander)(r)
		select {
		case <-spend:
			reply.Usage.Output = 50_000
		default:
		}
		return reply
	})
	agent := rig.agents("bystander", 1)[0]
	link := l.add("far", rig.Env)
	l.add("other", other.Env)
	l.MustRun("fleettop", "--host", "far", "budget", "day", "3", "--yes")
	ui := l.Terminal(160, 40, "fleettop")
	ui.WaitText("Today on far")
	ui.WaitText("2 running")

	link.Cut()
	cut := time.Now()
	close(spend)
	ui.WaitMatch(`far is unreachable, shown as \S+ ago: it has stopped answering`)
	t.Logf("measured: shown as unreachable %.1f s after the cut", time.Since(cut).Seconds())
	rig.awaitStatus("killed", agent)
	testenv.WaitFor(t, "the far end to go", func() bool { return !serves(rig.Env) })
	other.awaitMore("bystander", 2) // a day's budget is for one host

	result := l.fails(1, "far is unreachable", "kill", "--all", "--yes")
	if !strings.Contains(result.Stderr, "other: ") || !strings.Contains(result.Stderr, "waiting for far") {
		t.Errorf("nothing was said of the other host: %v", result)
	}
	other.awaitStatus("killed", other.agents("bystander", 1)...)
	link.Heal()
	ui.WaitGone("unreachable")
	ui.WaitMatch(`(?s)far:project.*bystander +killed`)
	if log := rig.MustRun("fleettop", "log"); strings.Contains(log, "kill-all") {
		t.Errorf("the stop was done late:\n%s", log)
	}
}

// liveMachine has one session with one running agent, and no Claude Code.
func liveMachine(t *testing.T, id string) (*testenv.Env, *fixture.Session) {
	e := testenv.New(t)
	e.UseStandIn()
	s := fixture.NewSession(t, e.ClaudeDir, id)
	s.Now = time.Now().Add(-time.Second)
	s.Spawn("a"+strings.Repeat(id[:1], 16), "Find the needle in "+id).Call("Read", "file_path", "/shop/cart.py")
	s.Register(e.Start("sleep", "600").PID(), "busy")
	return e, s
}

func TestHostsAnActionThatWasStuckIsNeverDone(t *testing.T) {
	l := newLaptop(t)
	machine, _ := liveMachine(t, "11111111-0000")
	link := l.add("far", machine)
	ui := l.Terminal(160, 40, "fleettop")
	ui.WaitText("Find the needle")
	ui.Press("X")
	ui.WaitText("y confirm")
	link.Cut()
	ui.Press("y")
	ui.WaitText("not known whether that was done")
	link.Heal()
	ui.WaitGone("unreachable")
	if log := machine.MustRun("fleettop", "log"); log != "" {
		t.Errorf("it was done after all:\n%s", log)
	}
}

func TestHostsSayWhyTheyCannotBeReached(t *testing.T) {
	l := newLaptop(t)
	noisy, _ := liveMachine(t, "11111111-0000")
	noisy.Write(filepath.Join(noisy.Home, ".bashrc"), "printf 'Welcome!\\n\\033[1m{half a line'; read -r answer\n")
	l.add("noisy", noisy)
	if got := l.List().Sessions; len(got) != 1 {
		t.Errorf("behind a noisy rc file: %v", got)
	}

	l.stranger("unknown", testenv.New(t))
	l.fails(1, "run `ssh unknown` once", "--host", "unknown", "hosts")
	l.fails(0, "unknown is unreachable: its host key", "--host", "unknown", "ls")

	old, _ := liveMachine(t, "22222222-0000")
	testenv.Check(t, os.Remove(filepath.Join(old.Bin, "fleettop")))
	l.add("old", old)
	l.fails(1, "fleettop is not installed there", "hosts")
	old.Write(filepath.Join(old.Bin, "fleettop"), "#!/bin/sh\ntest $1 = --version && echo fleettop version v0.1.0\n")
	ui := l.Terminal(160, 40, "fleettop")
	ui.WaitText("old is unreachable: its fleettop is of another version (v0.1.0)")
	ui.Press("@", "u")
	ui.WaitText("old: Upload this fleettop")
	ui.Press("y")
	ui.WaitGone("unreachable")
	l.fails(0, "Find the needle in 22222222", "ls", "old:2222")
}

func TestHostsEveryCommandWorksOnOne(t *testing.T) {
	l := newLaptop(t)
	one, _ := liveMachine(t, "11111111-0000")
	two, session := liveMachine(t, "22222222-0000")
	session.Say("Shall I go on?")
	session.Register(two.List().Sessions[0].PID, "idle")
	l.add("one", one)
	l.add("two", two)
	for _, step := range []struct{ command, said string }{
		{"ls --json", `"host":"two","provider":"claude"`},
		{"show a2222222", "ssh -t two "},
		{"search --file cart.py", "one:a1111111111111111"},
		{"usage --by host --csv", "two,3000,300"},
		{"salvage one:1111", "Find the needle"},
		{"caps", "two:22222222"},
		{"--host two hooks install", "two: "},
		{"hooks status", "two:"},
		{"doctor", "one:\nok"},
		{"pause a2222", "two: "},
		{"resume --all", "two: "},
		{"budget two:day 5", "two: "},
		{"ls --json", `"limit_usd":5,`},
		{"kill --no-wait a1111", "one: "},
		{"log", "one:a1111111111111111"},
		{"--host one caps set depth 2", one.Home},
		{"--host one history forget --before 2020-01-01", "one: forgot 0"},
	} {
		l.fails(0, step.said, append(strings.Fields(step.command), "--yes")...)
	}
	if _, err := os.Stat(l.ClaudeDir); err == nil {
		t.Error("this machine was given a Claude folder")
	}

	events := l.Start("fleettop", "events")
	testenv.WaitFor(t, "ready", func() bool { return strings.Contains(events.Stdout(), `"ready"`) })
	session.Spawn("a3333333333333333", "A late one").Prompt("Go.")
	testenv.WaitFor(t, "its event", func() bool {
		return strings.Contains(events.Stdout(), `"id":"a3333333333333333","host":"two"`)
	})
}

func TestHostsReadOnlyHoldsAtBothEnds(t *testing.T) {
	l := newLaptop(t)
	machine, _ := liveMachine(t, "11111111-0000")
	l.add("far", machine)
	acts := [][]string{
		{"kill", "a1111", "--yes"}, {"kill", "--all", "--yes"},
		{"--host", "far", "sweep", "run", "--items", "a", "--prompt", "{item}", "--yes"},
	}
	for _, args := range acts {
		l.fails(1, "read-only", append(args, "--read-only")...)
	}
	binary := testenv.Binary(t)
	testenv.Check(t, os.Remove(filepath.Join(machine.Bin, "fleettop")))
	machine.Write(filepath.Join(machine.Bin, "fleettop"), "#!/bin/sh\nexec "+binary+` --read-only "$@"`+"\n")
	for _, args := range acts {
		l.fails(1, "read-only", append(args, "--read-only=false")...)
	}
	if _, err := os.Stat(machine.StateDir); err == nil {
		t.Error("the host wrote something")
	}
}

func TestHostsAPromptIsApprovedFromAnotherMachine(t *testing.T) {
	l := newLaptop(t)
	rig := controlNew(t, controlByPlugin, func(r scriptedapi.Request) scriptedapi.Reply {
		if r.Turn == 0 {
			return scriptedapi.Use(scriptedapi.Bash("touch approved"))
		}
		return scriptedapi.Say("Done.")
	})
	rig.Write(rig.Settings, "{}")
	rig.do("hooks", "install")
	l.add("far", rig.Env)
	ui := l.Terminal(160, 40, "fleettop")
	rig.begin()
	ui.WaitText("1 waiting on you")
	ui.Press("I")
	ui.WaitText("a approve")
	ui.Press("a")
	ui.WaitText("y approve")
	ui.Press("y")
	testenv.WaitFor(t, "the command", func() bool { return controlExists(rig.Path("approved")) })
}

func TestHostsASweepRunsAndIsReviewedThere(t *testing.T) {
	l := newLaptop(t)
	far := testenv.NewClaude(t, testenv.Current, func(r scriptedapi.Request) scriptedapi.Reply {
		return scriptedapi.Say("It is in order.")
	})
	l.add("far", far.Env)
	run := l.Terminal(120, 40, "fleettop", "sweep", "run", "--host", "far", "--dir", far.Project,
		"--glob", "*.md", "--prompt", "Check {item}")
	run.WaitText("far: Start the sweep? [y/N]")
	run.Submit("y")
	if result := run.Wait(); result.Code != 0 || !strings.Contains(result.Stdout, "1 of 1 succeeded") {
		t.Fatal(result)
	}
	l.fails(0, "It is in order.", "sweep", "report", "last")
	l.fails(0, "far:sw", "sweep", "ls")
	var outcome struct{ ID, Host string }
	testenv.Check(t, json.Unmarshal([]byte(l.MustRun("fleettop", "sweep", "report", "far:last", "--json")), &outcome))
	if outcome.Host != "far" {
		t.Errorf("its host is %q", outcome.Host)
	}

	ui := l.Terminal(160, 40, "fleettop", "sweep", "review", outcome.ID)
	ui.WaitText("It is in order.")
	ui.Press("a")
	testenv.WaitFor(t, "the verdict", func() bool {
		return strings.Contains(far.MustRun("fleettop", "sweep", "report", "last", "--json"), `"accepted"`)
	})
	ui.Press("esc")
	ui.WaitText("R again")
	ui.Press("R")
	ui.WaitMatch(`Host +far`)
	ui.Press("enter")
	ui.WaitText("Start this sweep?")
	ui.Press("y")
	testenv.WaitFor(t, "a second sweep", func() bool {
		return strings.Count(far.MustRun("fleettop", "sweep", "ls"), "completed") == 2
	})
	l.fails(0, "deleted sweep", "sweep", "rm", outcome.ID, "--yes")
}

func TestHostsASweepOutlivesItsLinkAndNotCtrlC(t *testing.T) {
	l := newLaptop(t)
	far := testenv.New(t)
	far.UseStandIn()
	far.Setenv(standin.PaceVar, "10m")
	link := l.add("far", far)
	start := func() *testenv.Process {
		run := l.Start("fleettop", "sweep", "run", "--host", "far", "--items", "a", "--prompt", "{item}", "--yes")
		testenv.WaitFor(t, "it to run", func() bool { return strings.Contains(run.Stderr(), "is running") })
		return run
	}
	interrupted := start()
	testenv.Check(t, interrupted.Cmd.Process.Signal(os.Interrupt))
	if result := interrupted.Wait(); result.Code != 1 || !strings.Contains(result.Stdout, "stopped") {
		t.Error(result)
	}
	testenv.Check(t, start().Cmd.Process.Kill())
	testenv.WaitFor(t, "the far end to go", func() bool { return !serves(far) })
	l.fails(0, "running", "sweep", "ls")
	cutOff := start()
	link.Cut()
	defer link.Heal()
	if result := cutOff.Wait(); result.Code != 1 || !strings.Contains(result.Stderr, "begun there goes on") {
		t.Error(result)
	}
}

func TestHostsThatSeeNothingDoNotSayThatNothingRuns(t *testing.T) {
	l := newLaptop(t)
	machine, _ := liveMachine(t, "11111111-0000")
	l.add("far", machine)
	l.Write(l.Config, "[[host]]\nname = 'far'\nclaude_dir = '~/.cluade'\n")
	for _, command := range []string{"kill --all --yes", "search needle", "usage", "hosts"} {
		l.fails(1, ".cluade cannot be read", strings.Fields(command)...)
	}
}

func TestHostsAFaultyEntryCostsOnlyItsOwnHost(t *testing.T) {
	l := newLaptop(t)
	one, _ := liveMachine(t, "11111111-0000")
	two, _ := liveMachine(t, "22222222-0000")
	l.add("one", one)
	l.add("two", two)
	for _, faulty := range []string{
		"[[host]]\nname = 'one'\nreadonly = true\n", "[[hosts]]\nname = 'one'\n", "[[host]]\nname = one\n",
		"[[host]]\nname = 'one'\n[[host]]\nname = 'one'\nread_only = true\n",
	} {
		l.Write(l.Config, faulty+"[[host]]\nname = 'two'\n")
		l.fails(1, "one is read-only", "--host", "one", "freeze", "1111", "--yes")
		l.fails(1, "config.toml", "freeze", "1111", "--yes")
		l.fails(0, "two: ", "freeze", "2222", "--yes")
	}
}

func TestHostsOneMachineCountsOnceAndTwoCountTwice(t *testing.T) {
	l := newLaptop(t)
	one, _ := liveMachine(t, "11111111-0000")
	copied, _ := liveMachine(t, "11111111-0000")
	l.add("one", one)
	l.add("copied", copied)
	for _, command := range []string{"ls --json", "usage --by session --json"} {
		said := l.MustRun("fleettop", strings.Fields("--host root@one "+command)...)
		for name, want := range map[string]bool{"one": true, "copied": true, "root@one": false} {
			if strings.Contains(said, `"host":"`+name+`"`) != want {
				t.Errorf("%s: want rows of %s to be %v, in %s", command, name, want, said)
			}
		}
	}
	alone := l.MustRun("fleettop", "--no-hosts", "--host", "copied", "usage", "--by", "host")
	if !strings.Contains(alone, "copied") || strings.Contains(alone, "one") {
		t.Error(alone)
	}
}

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
)

// checkUnharmed sees that agents work on, that the main thread takes a prompt and spawns, and that no tool call failed.
func (r *controlRig) checkUnharmed() {
	r.t.Helper()
	r.awaitMore("bystander", 3)
	before := len(r.calls("late").Agents())
	r.session.Submit(fmt.Sprint("one more please, number ", before))
	testenv.WaitFor(r.t, "a new agent", func() bool { return len(r.calls("late").Agents()) > before })
	for _, call := range r.API.Turns() {
		if slices.ContainsFunc(call.Results, func(result scriptedapi.ToolResult) bool { return result.IsError }) {
			r.t.Fatalf("a tool call failed: %+v", call.Results)
		}
	}
	if screen := r.session.Screen(); strings.Contains(screen, "hook error") {
		r.t.Fatalf("the session shows an error:\n%s", screen)
	}
}

func TestControlDamagedStateNeverHarmsASession(t *testing.T) {
	rig := controlStart(t, controlByPlugin, controlFlat(controlBystander))
	id := rig.agents("bystander", 1)[0]
	state := filepath.Join(rig.StateDir, "control")

	rig.do("pause", id)
	rig.awaitStatus("paused", id)
	marks, _ := filepath.Glob(filepath.Join(state, "marks", "*"))
	rig.Write(marks[0], "{\"version\":1,\"da\x00")
	rig.checkUnharmed()
	if report := rig.Run("fleettop", "doctor").Stdout; !strings.Contains(report, "is damaged") {
		t.Errorf("doctor does not name the corrupt mark:\n%s", report)
	}

	testenv.Check(t, os.Remove(filepath.Join(state, "bin", "fleettop")))
	rig.checkUnharmed()
	rig.Write(filepath.Join(state, "bin", "fleettop"), "#!/bin/sh\necho panic >&2\nexit 2\n")
	rig.checkUnharmed()

	rig.do("pause", id) // any action repairs the installation
	rig.awaitStatus("paused", id)
	testenv.WaitFor(t, "the state to be deleted", func() bool { return os.RemoveAll(rig.StateDir) == nil })
	rig.checkUnharmed()
	rig.do("kill", id)
	rig.awaitStatus("killed", id)
}

func TestControlAFullDiskHarmsNoSessionAndKeepsNoStopFromWorking(t *testing.T) {
	rig := controlNew(t, controlByHook, controlFlat(controlBystander))
	testenv.NeedLinux(t, "a mount namespace")
	// The disk is a small tmpfs in a mount namespace that the session and the commands share.
	testenv.Check(t, os.MkdirAll(rig.StateDir, 0o700))
	rig.MustRun("mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", rig.StateDir)
	t.Cleanup(func() { rig.Run("umount", "-l", rig.StateDir) })
	rig.do("hooks", "install")
	rig.begin()
	id := rig.agents("bystander", 1)[0]
	rig.do("pause", id)
	rig.awaitStatus("paused", id)
	fill := func() { rig.Run("sh", "-c", `cat /dev/zero >> "$0"/filler`, rig.StateDir) }
	fill()

	rig.do("resume", id)
	rig.checkUnharmed()
	for range 3 { // whatever is freed meanwhile is taken again
		fill()
		rig.do("freeze", id)
		rig.do("unfreeze", id)
	}
	rig.checkUnharmed()
	fill()
	rig.do("kill", "--all")
	rig.awaitStatus("killed", id)
}

func TestControlSeveralFleettopsActAtOnce(t *testing.T) {
	rig := controlStart(t, controlByHook, controlFlat(append(controlSpawn("worker", 4), controlBystander)...))
	ids := rig.agents("worker", 4)
	original := rig.Read(rig.Settings)
	var running []*testenv.Process
	for _, id := range slices.Concat(ids, ids) {
		running = append(running, rig.Start("fleettop", "kill", id, "--yes"))
	}
	for _, process := range running {
		if result := process.Wait(); result.Code != 0 {
			t.Errorf("kill gave %v", result)
		}
	}
	rig.awaitStatus("killed", ids...)
	rig.awaitSilence("worker")
	rig.checkUnharmed()
	if count := strings.Count(rig.Read(rig.Settings), "fleettop_state="); count != 12 {
		t.Errorf("the settings hold %d of fleettop's hooks, want 12", count)
	}
	rig.do("hooks", "uninstall")
	if got := rig.Read(rig.Settings); got != original {
		t.Errorf("the settings came back as %s", got)
	}
	rig.checkUnharmed()
}

func TestControlAKillSaysWhenHooksAreOff(t *testing.T) {
	testenv.NeedClaude(t)
	check := func(t *testing.T, rig *controlRig) {
		result := rig.Run("fleettop", "kill", rig.agents("bystander", 1)[0], "--yes")
		if result.Code != 1 || !strings.Contains(result.Stderr, "did not take") ||
			!strings.Contains(result.Stderr, "kill --process") {
			t.Errorf("kill gave %v", result)
		}
		rig.awaitMore("bystander", 2)
		if status := rig.listing().Agents[0].Status; status != "stopping" {
			t.Errorf("an agent that works on is shown as %s", status)
		}
	}
	t.Run("by a setting", func(t *testing.T) {
		rig := controlNew(t, controlByHook, controlFlat(controlBystander))
		rig.Write(".claude/settings.local.json", `{"disableAllHooks": true}`)
		rig.begin()
		check(t, rig)
	})
	t.Run("by --setting-sources", func(t *testing.T) {
		rig := controlNew(t, controlByHook, controlFlat(controlBystander))
		rig.begin("--allowedTools", "Bash", "--setting-sources", "project")
		check(t, rig)
	})
	t.Run("for no reason that can be seen", func(t *testing.T) {
		rig := controlNew(t, controlByHook, controlFlat(controlBystander))
		flags := rig.Write(filepath.Join(rig.Root, "flags.json"), `{"disableAllHooks": true}`)
		rig.begin("--settings", flags)
		testenv.Check(t, os.Remove(flags))
		check(t, rig)
	})
}

func TestControlNothingChangesWithoutLeave(t *testing.T) {
	rig := controlStart(t, controlByHook, controlFlat(controlBystander))
	id, session := rig.agents("bystander", 1)[0], rig.sessionID()
	settings := rig.Read(rig.Settings)
	refused := func(want string, args ...string) {
		t.Helper()
		if result := rig.Run("fleettop", args...); result.Code != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%v gave %v, want %q", args, result, want)
		}
		state, _ := os.ReadDir(rig.StateDir)
		state = slices.DeleteFunc(state, func(entry os.DirEntry) bool { return entry.Name() == "history" })
		if rig.Read(rig.Settings) != settings || len(state) > 0 ||
			controlExists(filepath.Join(rig.ClaudeDir, "skills", "*")) {
			t.Fatalf("%v changed something", args)
		}
	}
	for _, args := range [][]string{
		{"kill", id}, {"kill", "--all"}, {"kill", "--process", session}, {"pause", id}, {"freeze", session},
		{"budget", "day", "1"}, {"hooks", "install"},
	} {
		refused("--yes", args...)
		refused("--read-only", append(args, "--yes", "--read-only")...)
	}
	for _, args := range [][]string{{"resume", id}, {"unkill", id}, {"unfreeze", session}, {"hooks", "uninstall"}} {
		refused("--read-only", append(args, "--read-only")...)
	}
	refused("ls --all", "kill", "no-such-id", "--yes")
	rig.awaitMore("bystander", 2)
}

func TestControlPluginNeitherKeepsASessionAliveNorOutlivesIt(t *testing.T) {
	testenv.EachVersion(t, func(t *testing.T, version testenv.Version) {
		rig := controlNew(t, controlRoute{version: version, plugin: true}, func(scriptedapi.Request) scriptedapi.Reply {
			return scriptedapi.Say("Hello.")
		})
		if result := rig.Print("go").Wait(); result != (testenv.Result{Stdout: "Hello.\n"}) {
			t.Errorf("claude -p gave %v", result)
		}
		rig.begin()
		screen := strings.ToLower(rig.session.WaitText("Hello."))
		if strings.Contains(screen, "error") || strings.Contains(screen, "plugin") {
			t.Errorf("the session complains:\n%s", screen)
		}
		testenv.Check(t, rig.session.Cmd.Process.Kill())
		testenv.WaitFor(t, "every process to end", func() bool { return len(rig.Processes()) == 0 })
	})
}

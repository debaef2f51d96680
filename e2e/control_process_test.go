package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"fleettop/internal/cli/schema"
	"fleettop/internal/dev/scriptedapi"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/proc"
)

func (r *controlRig) shells() []schema.Shell {
	return testenv.JSON[struct{ Shells []schema.Shell }](r.Env, "shells", "--json").Shells
}

func TestControlEndsASession(t *testing.T) {
	rig := controlStart(t, controlByHook, controlFlat(controlBystander))
	rig.agents("bystander", 1)
	settings := rig.Read(rig.Settings)
	rig.do("kill", "--process", rig.sessionID())
	rig.session.Wait()
	if status := rig.listing().Sessions[0].Status; status != "ended" || rig.Read(rig.Settings) != settings {
		t.Errorf("the session is %s, and the settings are %s", status, rig.Read(rig.Settings))
	}
}

func TestControlEndsEverySessionByForce(t *testing.T) {
	rig := controlStart(t, controlByHook, controlWork)
	other := rig.Print("go")
	testenv.WaitFor(t, "both sessions", func() bool { return len(rig.listing().Sessions) == 2 })
	rig.do("kill", "--all", "--process", "--force")
	if first, second := rig.session.Wait().Code, other.Wait().Code; first != -1 || second != -1 {
		t.Errorf("the sessions exited with %d and %d, and not by a signal", first, second)
	}
}

func TestControlEndsABackgroundSessionForGood(t *testing.T) {
	rig := controlNew(t, controlByHook, controlWork)
	rig.MustRun("claude", "--bg", "go", "--permission-mode", "manual")
	testenv.WaitFor(t, "the job to work", func() bool { return len(rig.API.Turns()) > 2 })
	job := rig.listing().Sessions[0]
	rig.do("kill", "--process", rig.sessionID())
	if _, err := proc.Of(job.PID); err == nil {
		t.Errorf("pid %d still runs", job.PID)
	}
	if jobs := rig.MustRun("claude", "agents", "--json", "--all"); !strings.Contains(jobs, "stopped") {
		t.Errorf("Claude Code does not hold the job as stopped, so it would restart it:\n%s", jobs)
	}
}

func TestControlFindsAndEndsShellsLeftBehind(t *testing.T) {
	type background struct {
		Command    string `json:"command"`
		Background bool   `json:"run_in_background"`
	}
	const loop, daemon = `while :; do echo 'it'"'"'s on' > /dev/null; sleep 1; done`, "nohup sleep 777 > " +
		"/dev/null 2>&1 &"
	rig := controlStart(t, controlByHook, func(r scriptedapi.Request) scriptedapi.Reply {
		switch {
		case r.Prompt == "leaves a loop" && r.Turn == 0:
			return scriptedapi.Use(scriptedapi.Tool("Bash", background{loop, true}))
		case r.Prompt == "leaves a daemon" && r.Turn == 0:
			return scriptedapi.Use(scriptedapi.Bash(daemon))
		case r.AgentID != "":
			return scriptedapi.Use(scriptedapi.Read("README.md")).After(300 * time.Millisecond)
		}
		return controlFlat(scriptedapi.Spawn("leaves a loop", "leaves a loop"),
			scriptedapi.Spawn("leaves a daemon", "leaves a daemon"))(r)
	})
	looper := rig.agents("leaves a loop", 1)[0]
	testenv.WaitFor(t, "both shells", func() bool { return len(rig.shells()) == 2 })
	rig.do("kill", rig.sessionID())

	shells := rig.shells()
	at := slices.IndexFunc(shells, func(shell schema.Shell) bool { return shell.Command == loop })
	if len(shells) != 2 || at < 0 || shells[at].AgentID != looper || !shells[at].LeftOver {
		t.Fatalf("shells are %+v, want the loop as left by %s", shells, looper)
	}
	result := rig.Run("fleettop", "shells", "--yes", "--end", fmt.Sprint(rig.session.PID()))
	if result.Code != 1 || rig.session.Exited() {
		t.Errorf("ending a pid that is no shell gave %v", result)
	}
	rig.do("shells", "--end", fmt.Sprint(shells[at].PID))

	// The one that was not picked runs on, and is found even after its session has gone.
	rig.do("kill", "--process", rig.sessionID())
	if shells = rig.shells(); len(shells) != 1 || shells[0].Command != "sleep 777" || !shells[0].LeftOver {
		t.Fatalf("shells are %+v, want the daemon alone", shells)
	}
	rig.do("shells", "--end", fmt.Sprint(shells[0].PID))
	if shells = rig.shells(); len(shells) > 0 {
		t.Errorf("%+v still run", shells)
	}
}

func TestControlNeverSignalsAReusedPid(t *testing.T) {
	rig := controlStart(t, controlByHook, controlFlat(controlBystander))
	rig.agents("bystander", 1)
	registration := filepath.Join(rig.ClaudeDir, "sessions", fmt.Sprint(rig.session.PID(), ".json"))
	record := rig.Read(registration)
	testenv.Check(t, rig.session.Cmd.Process.Kill())
	rig.session.Wait()

	// SIGKILL leaves the record behind, and here another process has come by its pid.
	time.Sleep(time.Second) // a Mac tells starts apart by the second
	innocent := rig.Start("sleep", "600")
	reused := strings.Replace(record, fmt.Sprintf(`"pid":%d,`, rig.session.PID()),
		fmt.Sprintf(`"pid":%d,`, innocent.PID()), 1)
	elsewhere := regexp.MustCompile(`"pidDomain":"[^"]*`).ReplaceAllString(reused, `"pidDomain":"linux:other:pid:[1]`)
	for _, record := range []string{reused, elsewhere} {
		rig.Write(filepath.Join(rig.ClaudeDir, "sessions", fmt.Sprint(innocent.PID(), ".json")), record)
		result := rig.Run("fleettop", "kill", "--process", "--force", "--yes", rig.sessionID())
		if result.Code != 1 || !strings.Contains(result.Stderr, "signalled") || innocent.Exited() {
			t.Errorf("kill gave %v", result)
		}
	}
}

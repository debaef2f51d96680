package proc

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/internal/platform"
)

func sleeper(t *testing.T) (*exec.Cmd, fleet.ProcessID) {
	t.Helper()
	cmd := exec.Command("sleep", "600")
	cmd.Env = []string{"COLOUR=green"}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	id, err := Of(cmd.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	return cmd, id
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw", what)
		}
	}
}

func TestAReusedOrForeignPidIsNeverSignalled(t *testing.T) {
	_, id := sleeper(t)
	reused, foreign, undated := id, id, id
	reused.Start = "Thu Aug 27 13:27:17 2026"
	foreign.Domain = "linux:another-machine:pid:[1]"
	undated.Start, undated.Domain = "", ""
	for record, want := range map[fleet.ProcessID]error{
		reused: ErrGone, foreign: ErrUnproven, undated: ErrUnproven, {}: ErrUnproven,
	} {
		if err := Signal(record, time.Time{}, syscall.SIGKILL); !errors.Is(err, want) {
			t.Errorf("Signal(%+v) = %v, want %v", record, err, want)
		}
	}
	if Check(id, time.Time{}) != Alive {
		t.Error("the process was harmed")
	}
}

func TestAZombieIsGone(t *testing.T) {
	_, id := sleeper(t)
	if err := Signal(id, time.Time{}, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	eventually(t, "it gone", func() bool { return Check(id, time.Time{}) == Gone })
}

func TestDescribesAChild(t *testing.T) {
	_, id := sleeper(t)
	eventually(t, "its arguments", func() bool {
		args, _ := Cmdline(id.PID)
		return slices.Equal(args, []string{"sleep", "600"})
	})
	eventually(t, "its environment, or that it is hidden", func() bool {
		environ, err := Environ(id.PID)
		return slices.Equal(environ, []string{"COLOUR=green"}) || platform.Mac && errors.Is(err, ErrHidden)
	})
	if own, err := Environ(os.Getpid()); !slices.Contains(own, "PATH="+os.Getenv("PATH")) {
		t.Errorf("the test's own environment is %q, %v", own, err)
	}
	all, _ := List()
	at := slices.IndexFunc(all, func(info Info) bool { return info.ProcessID == id })
	if at < 0 || all[at].Parent != os.Getpid() || time.Since(all[at].Started).Abs() > time.Minute {
		t.Errorf("List lacks the child, or describes it wrongly: index %d", at)
	}
}

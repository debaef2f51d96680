package claude

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/dev/testenv"
)

func (r rig) settings() string {
	data, err := os.ReadFile(SettingsPath(r.root))
	if err != nil {
		return "no file"
	}
	return string(data)
}

func TestSettingsComeBackByteForByte(t *testing.T) {
	r := newRig(t)
	target := r.root + "/dotfiles/settings.json"
	testenv.Check(t, os.Symlink(target, SettingsPath(r.root)))
	for _, original := range []string{
		"no file", "", "{ }", `{"hooks": {"PreToolUse": [ ]}}`, "\ufeff{\r\n\t\"model\": \"opus\"\r\n}\r\n",
		`{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}]}}`,
	} {
		if original != "no file" {
			r.write(target, original)
		}
		testenv.Check(t, r.Install(r.root))
		installed := r.settings()
		testenv.Check(t, r.Install(r.root))
		if status, err := r.Status(r.root); status != (Installation{true, true, true}) || r.settings() != installed {
			t.Errorf("over %q the status is %+v, %v, or installing twice changed it", original, status, err)
		}
		testenv.Check(t, r.Uninstall(r.root))
		if link, _ := os.Readlink(SettingsPath(r.root)); r.settings() != original || link != target {
			t.Errorf("%q came back as %q, linked to %q", original, r.settings(), link)
		}
	}
	if _, err := os.Stat(r.root + "/skills"); err == nil || r.Has(control.BinaryFile) {
		t.Error("the plugin or the binary was left behind")
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	r := newRig(t)
	r.write(SettingsPath(r.root), "{\n  \"model\": \"opus\"\n}\n")
	testenv.Check(t, r.Install(r.root))
	r.write(SettingsPath(r.root), strings.Replace(r.settings(), "opus", "haiku", 1))
	testenv.Check(t, r.Uninstall(r.root))
	if got := r.settings(); got != "{\n  \"model\": \"haiku\"\n}\n" {
		t.Errorf("got %q", got)
	}
}

// runInstalled runs a hook's shell command as Claude Code does.
func (r rig) runInstalled(command, agent string) string {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Env = []string{fmt.Sprint("CLAUDE_PID=", os.Getpid())}
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s1","transcript_path":%q,"hook_event_name":"PreToolUse","agent_id":%q,"tool_name":"Bash"}`, r.host.Transcript, agent))
	out, err := cmd.CombinedOutput()
	testenv.Check(r.t, err)
	return string(out)
}

func (r rig) installWith(program string) {
	testenv.Check(r.t, r.Install(r.root))
	testenv.Check(r.t, os.Remove(r.Path(control.BinaryFile)))
	testenv.Check(r.t, os.WriteFile(r.Path(control.BinaryFile), []byte(program), 0o700))
}

func TestTheShellStartsTheBinaryOnlyWhenNeededAndNeverFails(t *testing.T) {
	r := newRig(t)
	r.installWith("#!/bin/sh\necho \"ran in $2\"; echo panic >&2; exit 2")
	command, ran := r.Hooks()[0].Command, "ran in "+r.dirs.State+"\n"
	if got := r.runInstalled(command, "leaf"); got != "" {
		t.Errorf("with nothing marked it printed %q", got)
	}
	r.place(r.mark(fleet.MarkKill, "top"))
	if got := r.runInstalled(command, "leaf"); got != ran {
		t.Errorf("with a mark it printed %q", got)
	}
	testenv.Check(t, os.RemoveAll(r.dirs.State))
	r.write(r.dirs.Config+"/config.toml", "")
	for _, hook := range r.Hooks() {
		if got := r.runInstalled(hook.Command, "leaf"); got != "" {
			t.Errorf("without a state folder %s printed %q", hook.Event, got)
		}
	}
}

// BenchmarkInstalledHook times the command in settings.json, beside a shell that does nothing.
func BenchmarkInstalledHook(b *testing.B) {
	r := newRig(b)
	binary, err := os.ReadFile(testenv.Binary(b))
	testenv.Check(b, err)
	r.installWith(string(binary))
	measure := func(name, command string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r.runInstalled(command, "leaf")
			}
		})
	}
	measure("empty shell", ":")
	measure("no marks", r.Hooks()[0].Command)
	r.place(r.mark(fleet.MarkKill, "other"))
	measure("1 mark", r.Hooks()[0].Command)
	for i := range 999 {
		r.place(r.mark(fleet.MarkKill, fmt.Sprintf("a%016x", i)))
	}
	measure("1000 marks", r.Hooks()[0].Command)
}

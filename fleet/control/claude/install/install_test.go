package install

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/config"
	"fleettop/internal/dev/gaterig"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/platform"
)

func settingsOf(r gaterig.Rig) string {
	data, err := os.ReadFile(SettingsPath(r.Root))
	if err != nil {
		return "no file"
	}
	return string(data)
}

func TestSettingsComeBackByteForByte(t *testing.T) {
	r := gaterig.New(t)
	target := r.Root + "/dotfiles/settings.json"
	testenv.Check(t, os.Symlink(target, SettingsPath(r.Root)))
	for _, original := range []string{
		"no file", "", "{ }", `{"hooks": {"PreToolUse": [ ]}}`, "\ufeff{\r\n\t\"model\": \"opus\"\r\n}\r\n",
		`{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}]}}`,
	} {
		if original != "no file" {
			r.Write(target, original)
		}
		testenv.Check(t, installerOf(r).Install(r.Root))
		installed := settingsOf(r)
		testenv.Check(t, installerOf(r).Install(r.Root))
		status, err := installerOf(r).Status(r.Root)
		if status != (Installation{true, true, true}) || settingsOf(r) != installed {
			t.Errorf("over %q the status is %+v, %v, or installing twice changed it", original, status, err)
		}
		testenv.Check(t, installerOf(r).Uninstall(r.Root))
		if link, _ := os.Readlink(SettingsPath(r.Root)); settingsOf(r) != original || link != target {
			t.Errorf("%q came back as %q, linked to %q", original, settingsOf(r), link)
		}
	}
	if _, err := os.Stat(r.Root + "/skills"); err == nil || r.Has(control.BinaryFile) {
		t.Error("the plugin or the binary was left behind")
	}
}

func TestTwoSpellingsOfAFolderAreOneInstallation(t *testing.T) {
	r := gaterig.New(t)
	link := t.TempDir() + "/link"
	testenv.Check(t, os.Symlink(r.Root, link))
	r.Write(SettingsPath(r.Root), "{ }")
	testenv.Check(t, installerOf(r).Install(r.Root))
	testenv.Check(t, installerOf(r).Install(link))
	for _, root := range []string{r.Root, link} {
		if status, _ := installerOf(r).Status(root); !status.Plugin || len(r.Setup().Roots) != 1 {
			t.Errorf("%s has %+v, among %v", root, status, r.Setup().Roots)
		}
	}
	testenv.Check(t, installerOf(r).Uninstall(link))
	if settingsOf(r) != "{ }" || len(r.Setup().Roots) > 0 {
		t.Errorf("left %q and %v", settingsOf(r), r.Setup().Roots)
	}
}

// A Mac's shell compares whole seconds.
func TestTheShellSeesAnEditThatFollowsALookAtTheConfig(t *testing.T) {
	r := gaterig.New(t)
	path := config.Path(r.Dirs.Config)
	r.Write(path, "")
	testenv.Check(t, r.AdoptConfig(r.Dirs.Config))
	time.Sleep(20 * time.Millisecond) // a step of the file system's clock
	r.Write(path, "[[rule]]\nday_usd = 5\n")
	edited, _ := os.Stat(path)
	seen, _ := os.Stat(r.Path(control.LastGoodFile))
	if !edited.ModTime().After(seen.ModTime()) || platform.Mac && edited.ModTime().Unix() == seen.ModTime().Unix() {
		t.Errorf("it was edited at %v, and seen at %v", edited.ModTime(), seen.ModTime())
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	r := gaterig.New(t)
	r.Write(SettingsPath(r.Root), "{\n  \"model\": \"opus\"\n}\n")
	testenv.Check(t, installerOf(r).Install(r.Root))
	r.Write(SettingsPath(r.Root), strings.Replace(settingsOf(r), "opus", "haiku", 1))
	testenv.Check(t, installerOf(r).Uninstall(r.Root))
	if got := settingsOf(r); got != "{\n  \"model\": \"haiku\"\n}\n" {
		t.Errorf("got %q", got)
	}
}

// runInstalled runs a hook's shell command as Claude Code does.
func runInstalled(r gaterig.Rig, command, agent string) string {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Env = []string{fmt.Sprint("CLAUDE_PID=", os.Getpid())}
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s1","transcript_path":%q,`+
		`"hook_event_name":"PreToolUse","agent_id":%q,"tool_name":"Bash"}`, r.Owner.Transcript, agent))
	out, err := cmd.CombinedOutput()
	testenv.Check(r.T, err)
	return string(out)
}

func installWith(r gaterig.Rig, program string) {
	testenv.Check(r.T, installerOf(r).Install(r.Root))
	testenv.Check(r.T, os.Remove(r.Path(control.BinaryFile)))
	testenv.Check(r.T, os.WriteFile(r.Path(control.BinaryFile), []byte(program), 0o700))
}

func TestTheShellStartsTheBinaryOnlyWhenNeededAndNeverFails(t *testing.T) {
	r := gaterig.New(t)
	installWith(r, "#!/bin/sh\necho \"ran in $2\"; echo panic >&2; exit 2")
	command, ran := installerOf(r).Hooks()[0].Command, "ran in "+r.Dirs.State+"\n"
	if got := runInstalled(r, command, "leaf"); got != "" {
		t.Errorf("with nothing marked it printed %q", got)
	}
	r.MustPlace(r.NewMark(fleet.MarkKill, "top"))
	if got := runInstalled(r, command, "leaf"); got != ran {
		t.Errorf("with a mark it printed %q", got)
	}
	testenv.Check(t, os.RemoveAll(r.Dirs.State))
	r.Write(r.Dirs.Config+"/config.toml", "")
	for _, hook := range installerOf(r).Hooks() {
		if got := runInstalled(r, hook.Command, "leaf"); got != "" {
			t.Errorf("without a state folder %s printed %q", hook.Event, got)
		}
	}
}

// BenchmarkInstalledHook times the command in settings.json, beside a shell that does nothing.
func BenchmarkInstalledHook(b *testing.B) {
	r := gaterig.New(b)
	binary, err := os.ReadFile(testenv.Binary(b))
	testenv.Check(b, err)
	installWith(r, string(binary))
	measure := func(name, command string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				runInstalled(r, command, "leaf")
			}
		})
	}
	measure("empty shell", ":")
	measure("no marks", installerOf(r).Hooks()[0].Command)
	r.MustPlace(r.NewMark(fleet.MarkKill, "other"))
	measure("1 mark", installerOf(r).Hooks()[0].Command)
	for i := range 999 {
		r.MustPlace(r.NewMark(fleet.MarkKill, fmt.Sprintf("a%016x", i)))
	}
	measure("1000 marks", installerOf(r).Hooks()[0].Command)
}

func installerOf(r gaterig.Rig) Installer { return New(r.Dirs) }

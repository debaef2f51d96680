package install

import (
	"os"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/hook"
	"fleettop/internal/dev/gaterig"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/record"
	"fleettop/internal/settingsfile"
	"fleettop/internal/xdg"
)

func TestTheInstallationNamesTheFoldersWhateverTheEnvironment(t *testing.T) {
	r, other := gaterig.New(t), xdg.Dirs{State: t.TempDir(), Config: t.TempDir()}
	if got := Locate(other, []string{r.Root}); got != other {
		t.Errorf("with nothing installed they are %+v", got)
	}
	testenv.Check(t, installerOf(r).Install(r.Root))
	installed, want := settingsOf(r), xdg.Dirs{State: r.Dirs.State, Config: r.Dirs.Config}
	r.Write(SettingsPath(r.Root), installed+",")
	if got := Locate(other, []string{t.TempDir(), r.Root}); got != want {
		t.Errorf("by the plugin they are %+v", got)
	}
	r.Write(SettingsPath(r.Root), installed)
	testenv.Check(t, os.RemoveAll(PluginPath(r.Root)))
	if got := Locate(other, []string{r.Root}); got != want {
		t.Errorf("by the hook they are %+v", got)
	}
}

func TestPointingAClaudeFolderElsewhereTakesItsBudgetsAlong(t *testing.T) {
	r, other := gaterig.New(t), New(xdg.Dirs{State: t.TempDir(), Config: t.TempDir()})
	testenv.Check(t, installerOf(r).Install(r.Root))
	testenv.Check(t, r.SetBudget(fleet.Budget{Target: fleet.BudgetDay, USD: 4}))
	testenv.Check(t, other.Install(r.Root))
	if state := other.Reader("").Read(); len(state.Budgets) != 1 || !other.Guarded() {
		t.Errorf("the budgets are %+v", state.Budgets)
	}
}

func TestWhatRevisionOneInstallsDisplacesNothingAndIsClearedAway(t *testing.T) {
	r := gaterig.New(t)
	r.Write(SettingsPath(r.Root), "{}\n")
	testenv.Check(t, installerOf(r).Install(r.Root))
	before := settingsOf(r)
	settings, err := settingsfile.Open(SettingsPath(r.Root))
	testenv.Check(t, err)
	testenv.Check(t, settings.AddHook(settingsfile.Hook{Event: hook.PreToolUse, Command: olderPrefix + "/state; true"}))
	testenv.Check(t, settings.Save())
	testenv.Check(t, record.Keep(installerOf(r).backupPath(r.Root), backup{[]byte(before), digest(settings.Bytes())}))
	r.Write(r.Root+"/skills/"+olderPluginName+"/hooks/register.js", "")
	r.Write(r.Path("fleettop"), "")
	if status, err := installerOf(r).Status(r.Root); status != (Installation{true, true, true}) {
		t.Errorf("the status is %+v, %v", status, err)
	}
	testenv.Check(t, installerOf(r).Uninstall(r.Root))
	if _, err := os.Stat(r.Root + "/skills"); err == nil || strings.Contains(settingsOf(r), "fleettop") ||
		r.Has("fleettop") {
		t.Errorf("something was left; the settings are %s", settingsOf(r))
	}
}

func TestALaterRevisionsInstallationIsLeftAlone(t *testing.T) {
	r := gaterig.New(t)
	installWith(r, "a later binary")
	setup := r.Setup()
	setup.Revision++
	testenv.Check(t, record.Write(r.Path("installation.json"), setup))
	testenv.Check(t, installerOf(r).Install(r.Root))
	testenv.Check(t, installerOf(r).Repair([]string{r.Root}))
	if binary, _ := os.ReadFile(r.Path(control.BinaryFile)); string(binary) != "a later binary" {
		t.Error("its binary was replaced")
	}
}

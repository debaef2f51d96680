package claude

import (
	"os"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/limit"
	"fleettop/internal/dev/testenv"
	"fleettop/internal/record"
	"fleettop/internal/settingsfile"
	"fleettop/internal/xdg"
	claudefs "fleettop/sessionfs/claude"
)

func TestTheInstallationNamesTheFoldersWhateverTheEnvironment(t *testing.T) {
	r, other := newRig(t), xdg.Dirs{State: t.TempDir(), Config: t.TempDir()}
	if got := Locate(other, []string{r.root}); got != other {
		t.Errorf("with nothing installed they are %+v", got)
	}
	testenv.Check(t, r.Install(r.root))
	installed, want := r.settings(), xdg.Dirs{State: r.dirs.State, Config: r.dirs.Config}
	r.write(SettingsPath(r.root), installed+",")
	if got := Locate(other, []string{t.TempDir(), r.root}); got != want {
		t.Errorf("by the plugin they are %+v", got)
	}
	r.write(SettingsPath(r.root), installed)
	testenv.Check(t, os.RemoveAll(PluginPath(r.root)))
	if got := Locate(other, []string{r.root}); got != want {
		t.Errorf("by the hook they are %+v", got)
	}
}

func TestPointingAClaudeFolderElsewhereTakesItsBudgetsAlong(t *testing.T) {
	r, other := newRig(t), NewInstaller(xdg.Dirs{State: t.TempDir(), Config: t.TempDir()})
	testenv.Check(t, r.Install(r.root))
	testenv.Check(t, r.SetBudget(control.Budget{Budget: limit.Budget{Target: fleet.BudgetDay, USD: 4}}))
	testenv.Check(t, other.Install(r.root))
	if state := other.Reader("").Read(); len(state.Budgets) != 1 || !other.Guarded() {
		t.Errorf("the budgets are %+v", state.Budgets)
	}
}

func TestWhatRevisionOneInstallsDisplacesNothingAndIsClearedAway(t *testing.T) {
	r := newRig(t)
	r.write(SettingsPath(r.root), "{}\n")
	testenv.Check(t, r.Install(r.root))
	before := r.settings()
	settings, err := settingsfile.Open(SettingsPath(r.root))
	testenv.Check(t, err)
	testenv.Check(t, settings.AddHook(settingsfile.Hook{Event: PreToolUse, Command: olderPrefix + "/state; true"}))
	testenv.Check(t, settings.Save())
	testenv.Check(t, record.Keep(r.backupPath(r.root), backup{[]byte(before), digest(settings.Bytes())}))
	r.write(r.root+"/skills/"+olderPluginName+"/hooks/register.js", "")
	r.write(r.Path("fleettop"), "")
	if status, err := r.Status(r.root); status != (Installation{true, true, true}) {
		t.Errorf("the status is %+v, %v", status, err)
	}
	testenv.Check(t, r.Uninstall(r.root))
	if _, err := os.Stat(r.root + "/skills"); err == nil || strings.Contains(r.settings(), "fleettop") || r.Has("fleettop") {
		t.Errorf("something was left; the settings are %s", r.settings())
	}
}

func TestALaterRevisionsInstallationIsLeftAlone(t *testing.T) {
	r := newRig(t)
	r.installWith("a later binary")
	setup := r.Setup()
	setup.Revision++
	testenv.Check(t, record.Write(r.Path("installation.json"), setup))
	testenv.Check(t, r.Install(r.root))
	testenv.Check(t, r.Repair([]string{r.root}))
	if binary, _ := os.ReadFile(r.Path(control.BinaryFile)); string(binary) != "a later binary" {
		t.Error("its binary was replaced")
	}
}

func TestEachWayOfTurningHooksOffIsNamed(t *testing.T) {
	for cause, got := range map[string]string{
		"--bare":               HooksOffAtStart([]string{"claude", "--bare"}, nil),
		"CLAUDE_CODE_SIMPLE=1": HooksOffAtStart(nil, []string{"CLAUDE_CODE_SIMPLE=1"}),
		"--setting-sources":    HooksOffAtStart([]string{"claude", "--setting-sources=project"}, nil),
		"":                     HooksOffAtStart([]string{"claude", "--setting-sources=user"}, []string{"CLAUDE_CODE_SAFE_MODE=0"}),
	} {
		if !strings.Contains(got, cause) || cause == "" && got != "" {
			t.Errorf("got %q, want %q", got, cause)
		}
	}
	for cause, file := range map[string][2]string{
		"allowManagedHooksOnly":         {"remote-settings.json", `{"allowManagedHooksOnly": true}`},
		"strictPluginOnlyCustomization": {"remote-settings.json", `{"strictPluginOnlyCustomization": ["mcp", "hooks"]}`},
		"disableAllHooks":               {"settings.json", `{"disableAllHooks": true}`},
		"does not parse":                {"settings.json", `{"model": "opus",}`},
		"":                              {"settings.json", `{"strictPluginOnlyCustomization": true}`},
	} {
		r := newRig(t)
		r.write(r.root+"/"+file[0], file[1])
		if got := HooksOffBySettings(claudefs.ReadSettings(r.root, "", nil)); !strings.Contains(got, cause) || cause == "" && got != "" {
			t.Errorf("%s gives %q", file[1], got)
		}
	}
}

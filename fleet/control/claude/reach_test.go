package claude

import (
	"strings"
	"testing"

	"fleettop/internal/dev/gaterig"
	claudefs "fleettop/sessionfs/claude"
)

func TestEachWayOfTurningHooksOffIsNamed(t *testing.T) {
	for cause, got := range map[string]string{
		"--bare":               HooksOffAtStart([]string{"claude", "--bare"}, nil),
		"CLAUDE_CODE_SIMPLE=1": HooksOffAtStart(nil, []string{"CLAUDE_CODE_SIMPLE=1"}),
		"--setting-sources":    HooksOffAtStart([]string{"claude", "--setting-sources=project"}, nil),
		"": HooksOffAtStart([]string{"claude", "--setting-sources=user"},
			[]string{"CLAUDE_CODE_SAFE_MODE=0"}),
	} {
		if !strings.Contains(got, cause) || cause == "" && got != "" {
			t.Errorf("got %q, want %q", got, cause)
		}
	}
	for cause, file := range map[string][2]string{
		"allowManagedHooksOnly": {"remote-settings.json", `{"allowManagedHooksOnly": true}`},
		"strictPluginOnlyCustomization": {
			"remote-settings.json", `{"strictPluginOnlyCustomization": ["mcp", "hooks"]}`,
		},
		"disableAllHooks": {"settings.json", `{"disableAllHooks": true}`},
		"does not parse":  {"settings.json", `{"model": "opus",}`},
		"":                {"settings.json", `{"strictPluginOnlyCustomization": true}`},
	} {
		r := gaterig.New(t)
		r.Write(r.Root+"/"+file[0], file[1])
		got := HooksOffBySettings(claudefs.ReadSettings(r.Root, "", nil))
		if !strings.Contains(got, cause) || cause == "" && got != "" {
			t.Errorf("%s gives %q", file[1], got)
		}
	}
}

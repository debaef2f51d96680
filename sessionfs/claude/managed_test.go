package claude

import (
	"path/filepath"
	"strings"
	"testing"

	"howett.net/plist"

	"fleettop/internal/atomicfile"
)

func TestTheHighestManagedSourceDecidesWhetherHooksRun(t *testing.T) {
	xml := func(body string) string {
		return `<?xml version="1.0" encoding="UTF-8"?><plist version="1.0"><dict>` + body + `</dict></plist>`
	}
	binary, err := plist.Marshal(map[string][]string{"strictPluginOnlyCustomization": {"hooks"}}, plist.BinaryFormat)
	if err != nil {
		t.Fatal(err)
	}
	const (
		device       = "Managed Preferences/com.anthropic.claudecode.plist"
		own          = "Managed Preferences/dev/com.anthropic.claudecode.plist"
		file, dropIn = "managed-settings.json", "managed-settings.d/20-hooks.json"
		remote       = "remote-settings.json"
		barred       = `{"allowManagedHooksOnly": true}`
	)
	barredProfile := xml("<key>allowManagedHooksOnly</key><true/>")
	for name, test := range map[string]struct {
		files    map[string]string
		barredIn string
	}{
		"the device's profile":    {map[string]string{device: barredProfile}, device},
		"a binary one of a user":  {map[string]string{own: string(binary), device: xml("")}, own},
		"a drop-in":               {map[string]string{file: `{"model": "opus"}`, dropIn: barred}, dropIn},
		"under an empty source":   {map[string]string{remote: "{}", device: xml(""), file: barred}, file},
		"under a damaged profile": {map[string]string{device: "bplist00", file: barred}, file},
		"outranked":               {map[string]string{remote: `{"model": "opus"}`, device: barredProfile}, ""},
		"merged": {map[string]string{
			remote: `{"model": "opus", "managedSourcesBehavior": "merge"}`, device: barredProfile,
		}, device},
	} {
		dir := t.TempDir()
		for path, content := range test.files {
			if err := atomicfile.WriteVolatile(filepath.Join(dir, path), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got := ""
		for _, layer := range readManaged(dir, dir, profilePaths(dir, "dev")) {
			if layer.UserHooksBarredBy != "" {
				got = strings.TrimPrefix(layer.Path, dir+"/")
			}
		}
		if got != test.barredIn {
			t.Errorf("%s: hooks are barred in %q, want %q", name, got, test.barredIn)
		}
	}
}

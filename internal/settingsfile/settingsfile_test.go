package settingsfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.json")
	check(t, os.WriteFile(path, []byte(text), 0o640))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnEditAndItsUndoingKeepEveryByte(t *testing.T) {
	for _, original := range []string{
		"{}", "{}\n", `{"model":"opus"}`, `{ "model" : "opus" }`,
		"{\n\t\"env\": {\n\t\t\"A\": \"\\u00e9\"\n\t}\n}",
		"\ufeff{\r\n    \"model\": \"opus\"\r\n}\r\n",
		`{"hooks": {"PreToolUse": [ {"hooks": [{"type": "command", "command": "mine"}]} ], "Stop": []}}`,
	} {
		path := write(t, original)
		check(t, SetEnv(path, "CAP", "5"))
		f, err := Open(path)
		check(t, err)
		hook := Hook{"PreToolUse", "Bash", `ours && "x" <y`, 9}
		check(t, f.AddHook(hook))
		check(t, f.Save())

		edited := read(t, path)
		if !json.Valid([]byte(strings.TrimPrefix(edited, "\ufeff"))) || !strings.Contains(edited, `"CAP": "5"`) {
			t.Errorf("%q became %q", original, edited)
		}
		if strings.Contains(original, "\r\n") && strings.Count(edited, "\n") != strings.Count(edited, "\r\n") {
			t.Errorf("line endings are mixed in %q", edited)
		}
		f, err = Open(path)
		check(t, err)
		if hooks := f.Hooks(); hooks[len(hooks)-1] != hook {
			t.Errorf("hooks of %q are %v", edited, hooks)
		}
		f.RemoveHooks(func(command string) bool { return command == hook.Command })
		check(t, f.Save())
		check(t, UnsetEnv(path, "CAP"))
		if got := read(t, path); got != original {
			t.Errorf("%q came back as %q", original, got)
		}
	}
}

func TestWritesThroughALinkAndKeepsTheMode(t *testing.T) {
	target := write(t, "{\n  \"env\": {\n    \"CAP\": \"1\"\n  }\n}\n")
	link := filepath.Join(filepath.Dir(target), "link.json")
	check(t, os.Symlink("settings.json", link))
	check(t, SetEnv(link, "CAP", "2"))
	check(t, SetEnv(link, "DEPTH", "3"))
	got, want := read(t, target), "{\n  \"env\": {\n    \"CAP\": \"2\",\n    \"DEPTH\": \"3\"\n  }\n}\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o640 {
		t.Errorf("mode is %v", info.Mode())
	}
}

func TestAFaultIsLocatedAndTheFileLeftAlone(t *testing.T) {
	for original, want := range map[string]string{
		"{\n  \"a\": 1,\n}": "line 3, column 1",
		"{\n  \"a\" 1}":     "line 2, column 7",
		"[]":                "does not hold a JSON object",
		`{"env": []}`:       `"env" that is not an object`,
	} {
		path := write(t, original)
		err := SetEnv(path, "CAP", "1")
		if err == nil || !strings.Contains(err.Error(), want) || read(t, path) != original {
			t.Errorf("%q gave %v, want %q", original, err, want)
		}
	}
}

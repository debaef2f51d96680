package cli

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"fleettop/internal/dev/fixture"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fleettop": func() { os.Exit(Main(os.Args[1:])) }})
}

// TestCommands runs the scripts in testdata/scripts. Each has an empty home, $SETS for the sets
// in testdata, and $LIVE, a Claude folder with a live session whose every text is hostile.
func TestCommands(t *testing.T) {
	sets, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	live := liveFolder(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("PATH", filepath.Join(env.WorkDir, "bin")+":"+filepath.SplitList(env.Getenv("PATH"))[0])
			env.Setenv("TZ", "UTC")
			env.Setenv("SETS", sets)
			env.Setenv("LIVE", live)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": exitStatus},
	})
}

// exitStatus runs a command, as in `status 2 fleettop ls --nope`, and checks how it exits.
func exitStatus(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

const hostile = "\x1b]0;pwned\a\x1b[2J\u009b31m\u202e\r"

func liveFolder(t *testing.T) string {
	s := fixture.NewSession(t, t.TempDir(), "5e551011-0000")
	s.Now = time.Now().Add(-time.Second)
	s.Record("relocated", `"relocatedCwd":`+fixture.Quote("/shop"+hostile))
	s.Record("custom-title", `"customTitle":`+fixture.Quote("Audit"+hostile))
	s.Spawn("a111", "Research the Wise API limits"+hostile).Call("Bash"+hostile, "command",
		"ls"+hostile).Result("out"+hostile, true)
	s.Model = "model" + hostile
	s.Spawn("a112", "Research the Wise API limits"+hostile).Call("Read", "file_path", hostile)
	s.Spawn("b"+hostile, "Write the notes.").Say("done" + hostile)
	s.Register(os.Getpid(), "busy")
	damaged := filepath.Join(filepath.Dir(s.Path), hostile+".jsonl")
	if err := os.WriteFile(damaged, []byte("{\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return s.Root
}

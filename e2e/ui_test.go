package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"fleettop/fleet"
	"fleettop/internal/demo/claudefile"
	"fleettop/internal/dev/testenv"
)

// uiSession writes a live session with one running agent, and returns them.
func uiSession(t *testing.T, e *testenv.Env, cwd, title, description string) (*claudefile.Session, *claudefile.Thread) {
	t.Helper()
	session := claudefile.NewSession(e.ClaudeDir, cwd, claudefile.NewUUID())
	session.Main.Prompt(title)
	input := claudefile.Input{Description: description, Prompt: "Brief for " + description, Background: true}
	call := claudefile.NewCall("Agent", input)
	session.Main.Reply(claudefile.Opus, claudefile.Usage{Input: 1000, Output: 5000}, "Starting one.", call)
	agent := session.Main.Spawn(call, input, 1)
	testenv.Check(t, session.Err())
	return session, agent
}

func uiSelect(ui *testenv.Terminal, name string) {
	ui.WaitText(name)
	ui.Type("/" + name + "\r")
	ui.WaitMatch("▌.*" + regexp.QuoteMeta(name) + "(?s:.*)esc clears") // which shows only after the enter
}

func TestUIDemoRunawayIsKilledWithTwoKeys(t *testing.T) {
	e := testenv.New(t)
	ui := e.Terminal(120, 40, "fleettop", "demo")
	ui.WaitText("DEMO")
	ui.WaitMatch(`Running \S+ [3-6]\d/64`)
	uiSelect(ui, "research providers")
	ui.Press("esc")
	ui.WaitGone("esc clears")
	ui.WaitText("deep dive")

	ui.Press("x")
	ui.WaitMatch(`(?s)Kill agent "research providers".*settings\.json`)
	ui.Press("y")
	ui.WaitMatch(`All \d+ stopped`)
	ui.WaitMatch(`research providers +killed`)
	ui.Press("h")
	ui.WaitMatch(`map our checkout code +running`)
	ui.WaitMatch(`Running \S+ 1/64`)

	ui.Press("L")
	ui.WaitText("kill by ui")
	ui.Press("q", "3")
	ui.WaitMatch(`research providers +━+ +killed`)
	ui.Press("4", "o", "o")
	ui.WaitMatch(`(?s)\[model\].*opus-5-6`)
	ui.Press("q")
	if result := ui.Wait(); result.Code != 0 {
		t.Errorf("exit status %d", result.Code)
	}
}

func TestUISweepFromTheForm(t *testing.T) {
	e := testenv.New(t)
	e.UseStandIn()
	e.Write(e.ClaudeDir+"/settings.json", "{}\n")
	for _, name := range []string{"a", "b", "c"} {
		e.Write("packages/"+name+"/index.js", "legacyClient()\n")
	}
	ui := e.Terminal(80, 24, "fleettop")
	ui.WaitText("No Claude Code sessions found")
	ui.Type("spackages/none*")
	ui.WaitText("matches no")
	ui.Type("\x7f\x7f\x7f\x7f\x7f*")
	ui.WaitText("3 items")
	ui.Type("\tCount uses of legacyClient() in {item}\t2\t\t \r")
	ui.WaitMatch(`(?s)Start this sweep\?.*Wave 2 +packages/c`)
	ui.Press("y")
	ui.WaitMatch(`▌.*sweep .* completed`)

	ui.Press("enter")
	ui.WaitMatch(`(?s)Count +3 .*REPORT\.md.*wave 1 +✓ ✓.*wave 2 +✓`)
	ui.Press("enter")
	ui.WaitText("enter transcript")
	ui.Press("enter")
	ui.WaitMatch(`(?s)Transcript.*legacyClient\(\) in packages/a`)
	ui.Press("2", "W", "enter")
	ui.WaitText("Saved")
	if saved := e.Read("sweep.toml"); !strings.Contains(saved, `glob = "packages/*"`) {
		t.Errorf("sweep.toml holds:\n%s", saved)
	}
}

func TestUIFollowsFilesFromAFolderThatAppears(t *testing.T) {
	e := testenv.New(t)
	testenv.Check(t, os.RemoveAll(e.ClaudeDir))
	ui := e.Terminal(160, 50, "fleettop")
	ui.WaitMatch(`(?s)Looked in .*\.claude.*--claude-dir.*fleettop demo`)

	session, agent := uiSession(t, e, e.Project, "Tidy the tests", "find slow tests")
	session.SetStatus(fleet.SessionBusy)
	uiSelect(ui, "find slow tests")
	ui.Press("enter")
	ui.WaitText("Brief for find slow tests")

	call := claudefile.NewCall("Bash", claudefile.Input{Command: "go test -v"})
	agent.Reply(claudefile.Sonnet, claudefile.Usage{Output: 100_000}, "Timing them.", call)
	ui.WaitMatch(`(?s)Cost +\$1\.00.*▸ Bash go test -v`)
	agent.Result(call, "one\nTestCheckout took 90s")
	ui.WaitText("2 lines")
	ui.Type("/testcheckout\r")
	ui.WaitMatch(`▌ +TestCheckout took 90s`)
	agent.APIError("API Error: 529 overloaded")
	ui.WaitMatch(`Error +API Error: 529 overloaded`)
}

func TestUIEscapeSequencesInFilesStayText(t *testing.T) {
	const poison = "\x1b]0;owned\a\x1b[31337m\u009b31338m"
	e := testenv.New(t)
	session, agent := uiSession(t, e, "/src/dir"+poison, "title"+poison, "helper"+poison)
	call := claudefile.NewCall("Read"+poison, claudefile.Input{FilePath: "file" + poison})
	agent.Reply("model"+poison, claudefile.Usage{Output: 10}, "words"+poison, call)
	agent.Result(call, "output"+poison)
	e.Write(e.ClaudeDir+"/projects/odd/name"+poison+".jsonl", "{damaged\n")

	ui := e.Terminal(160, 50, "fleettop")
	ui.WaitText("helper")
	for _, step := range []struct{ keys, shows string }{
		{"j\r", "Transcript"}, {"z", "output\ufffd"}, {"d", "Files"}, {"i", "name\ufffd"}, {"qc", "Copy"},
		{"r", "clipboard"},
		{"x", "Confirm"}, {"nb", "Budget"}, {"5\r", "Set a budget"}, {"n3", "Agents at once"}, {"4o", "/src/dir\ufffd"},
		{"o", "[model]"},
	} {
		ui.Type(step.keys)
		ui.WaitText(step.shows)
	}
	ui.Press("q")
	outputs := []string{ui.Wait().Stdout}
	for _, args := range [][]string{
		{"ls", "--all"}, {"ls", "--json"}, {"show", session.ID}, {"show", agent.AgentID}, {"caps"}, {"doctor"},
		{"usage", "--by", "project"}, {"usage", "--by", "model", "--csv"}, {"kill", agent.AgentID},
	} {
		result := e.Run("fleettop", args...)
		if result.Code == 2 {
			t.Errorf("%v: %s", args, result.Stderr)
		}
		outputs = append(outputs, result.Stdout+result.Stderr)
	}
	for _, output := range outputs {
		for _, sequence := range []string{"\x1b]0;owned", "\x1b[31337", "\u009b"} {
			if strings.Contains(output, sequence) {
				t.Errorf("%q is in the output %.200q", sequence, output)
			}
		}
	}
}

package e2e

import (
	"image/color"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"

	"fleettop/internal/dev/testenv"
)

func uiOnAltScreen(ui *testenv.Terminal) (on bool) {
	ui.Inspect(func(emulator *vt.Emulator) { on = emulator.IsAltScreen() })
	return on
}

func uiTerminalModes(t *testing.T, ui *testenv.Terminal) *term.State {
	t.Helper()
	var state *term.State
	conn, err := ui.PTY.SyscallConn()
	testenv.Check(t, err)
	testenv.Check(t, conn.Control(func(fd uintptr) { state, err = term.GetState(fd) }))
	testenv.Check(t, err)
	return state
}

func TestUIRestoresTheTerminalAfterAnyExit(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{
		"q": 0, "ctrl+c": 0, "TERM": syscall.SIGTERM, "INT": syscall.SIGINT, "HUP": syscall.SIGHUP,
		"QUIT": syscall.SIGQUIT,
	} {
		t.Run(name, func(t *testing.T) {
			e := testenv.New(t)
			ui := e.Terminal(80, 24, "sh", "-c",
				`echo ready; read go; sh -c 'echo $$ >pid; exec fleettop'; echo "status $?"; read go`)
			ui.WaitText("ready")
			before := uiTerminalModes(t, ui)
			ui.Press("enter")
			ui.WaitText("No Claude Code sessions found")
			if reflect.DeepEqual(before, uiTerminalModes(t, ui)) || !uiOnAltScreen(ui) {
				t.Fatal("the UI did not take the terminal")
			}
			if signal == 0 {
				ui.Press(name)
			} else {
				pid, err := strconv.Atoi(strings.TrimSpace(e.Read("pid")))
				testenv.Check(t, err)
				testenv.Check(t, syscall.Kill(pid, signal))
			}
			ui.WaitText("status 0")
			if !reflect.DeepEqual(before, uiTerminalModes(t, ui)) || uiOnAltScreen(ui) {
				t.Error("the terminal was left raw or on its other screen")
			}
			for set, reset := range map[string]string{
				ansi.HideCursor: ansi.ShowCursor, ansi.SetModeMouseButtonEvent: ansi.ResetModeMouseButtonEvent,
			} {
				if output := ui.Stdout(); strings.LastIndex(output, set) > strings.LastIndex(output, reset) {
					t.Errorf("%q was not undone", set)
				}
			}
		})
	}
}

func TestUISuspendsAndResizes(t *testing.T) {
	e := testenv.New(t)
	uiSession(t, e, e.Project, "Tidy the tests", "find slow tests")
	ui := e.Terminal(80, 24, "sh", "-i")
	ui.Type("fleettop\r")
	if screen := ui.WaitText("find slow tests"); strings.Contains(screen, "TOKENS") {
		t.Error("80 columns have no room for the tokens")
	}
	ui.Press("ctrl+z")
	ui.WaitScreen("the shell", func(screen string) bool { return strings.Contains(screen, "Stopped") })
	if uiOnAltScreen(ui) {
		t.Error("the shell was left on the UI's screen")
	}
	ui.Resize(130, 30)
	ui.Type("fg\r")
	ui.WaitText("TOKENS")
	ui.Resize(30, 8)
	ui.WaitText("too small")
	ui.Resize(80, 24)
	ui.Press("j")
	ui.WaitMatch("▌.*find slow tests")
}

func TestUITakesItsColoursFromTheTerminalAndTheConfig(t *testing.T) {
	start := func(t *testing.T, background color.Color, prepare func(*testenv.Env)) *testenv.Terminal {
		e := testenv.New(t)
		e.Setenv("COLORTERM", "truecolor")
		prepare(e)
		uiSession(t, e, e.Project, "Tidy the tests", "find slow tests")
		emulator := vt.NewEmulator(80, 24)
		emulator.SetBackgroundColor(background)
		ui := e.TerminalCommand(e.Command("fleettop"), emulator)
		ui.WaitText("find slow tests")
		return ui
	}
	uses := func(ui *testenv.Terminal, rgb string) {
		ui.WaitScreen("the colour "+rgb, func(string) bool { return strings.Contains(ui.Stdout(), "38;2;"+rgb) })
	}
	t.Run("dark", func(t *testing.T) { uses(start(t, color.Black, func(*testenv.Env) {}), "130;170;255") })
	t.Run("light", func(t *testing.T) { uses(start(t, color.White, func(*testenv.Env) {}), "31;87;201") })
	t.Run("config", func(t *testing.T) {
		ui := start(t, color.Black, func(e *testenv.Env) {
			e.Write(e.Config, "[theme]\nascii = true\n[theme.colors]\naccent = \"#010203\"\ngod = \"2\"\n")
		})
		uses(ui, "1;2;3")
		ui.WaitText("`- find slow tests")
		ui.WaitText(`no colour role "god"`)
	})
	t.Run("NO_COLOR", func(t *testing.T) {
		ui := start(t, color.Black, func(e *testenv.Env) { e.Setenv("NO_COLOR", "1") })
		ui.Press("q")
		colour := regexp.MustCompile(`\x1b\[([0-9]+;)*([34][0-8]|9[0-7])[;m]`).FindString(ui.Wait().Stdout)
		if colour != "" {
			t.Errorf("it sent %q", colour)
		}
	})
}

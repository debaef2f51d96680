package testenv

import (
	"os/exec"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/vt"

	"fleettop/internal/dev/vterm"
)

// Terminal is a program on a pseudo-terminal, with an emulator that keeps its screen.
// Process.Stdout is everything that the program wrote, escape sequences included.
type Terminal struct {
	*Process
	*vterm.Term
}

// Terminal starts a program on a terminal of the given size.
func (e *Env) Terminal(width, height int, name string, args ...string) *Terminal {
	e.t.Helper()
	return e.TerminalCommand(e.Command(name, args...), vt.NewEmulator(width, height))
}

// TerminalCommand is Terminal for a caller that prepares the command or the emulator, such as its colours.
func (e *Env) TerminalCommand(cmd *exec.Cmd, emulator *vt.Emulator) *Terminal {
	e.t.Helper()
	p := e.newProcess(cmd)
	term, err := vterm.Start(cmd, emulator, &p.stdout)
	Check(e.t, err)
	p.follow()
	e.t.Cleanup(func() {
		if e.t.Failed() {
			e.t.Logf("the last screen of %v:\n%s", cmd, term.Screen())
		}
		term.PTY.Close()
	})
	return &Terminal{p, term}
}

// Resize changes the size of the terminal, which signals the program.
func (t *Terminal) Resize(width, height int) {
	t.env.t.Helper()
	Check(t.env.t, t.SetSize(width, height))
}

// Wait waits for the program to end and for its last output to be drawn.
func (t *Terminal) Wait() Result {
	t.env.t.Helper()
	result := t.Process.Wait()
	WaitFor(t.env.t, "the terminal to close", func() bool { return isClosed(t.Closed()) })
	result.Stdout = t.Stdout()
	return result
}

// WaitScreen waits until the screen meets a condition, and returns that screen.
func (t *Terminal) WaitScreen(what string, condition func(screen string) bool) string {
	t.env.t.Helper()
	frame, err := t.Await(Patience, condition)
	if err != nil {
		t.env.t.Fatalf("waiting for %s: %v", what, err)
	}
	return frame.Text
}

// WaitText waits until the text is on the screen, and returns that screen.
func (t *Terminal) WaitText(text string) string {
	t.env.t.Helper()
	return t.WaitScreen("the screen to show "+text, func(screen string) bool { return strings.Contains(screen, text) })
}

// WaitGone waits until the screen shows something, and not the text.
func (t *Terminal) WaitGone(text string) {
	t.env.t.Helper()
	t.WaitScreen("the screen to lose "+text, func(screen string) bool {
		return strings.TrimSpace(screen) != "" && !strings.Contains(screen, text)
	})
}

// WaitMatch waits until the screen matches a regular expression, and returns the match and its groups.
func (t *Terminal) WaitMatch(pattern string) []string {
	t.env.t.Helper()
	re := regexp.MustCompile("(?m)" + pattern)
	return re.FindStringSubmatch(t.WaitScreen("the screen to match "+pattern, re.MatchString))
}

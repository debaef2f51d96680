package testenv

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Terminal is a program on a pseudo-terminal, with an emulator that keeps its screen.
// Process.Stdout is everything that the program wrote, escape sequences included.
type Terminal struct {
	*Process
	// PTY is the controlling side, for a test of terminal modes.
	PTY *os.File

	drained  chan struct{}
	mu       sync.Mutex
	emulator *vt.Emulator
}

// Terminal starts a program on a terminal of the given size.
func (e *Env) Terminal(width, height int, name string, args ...string) *Terminal {
	e.t.Helper()
	return e.TerminalCommand(e.Command(name, args...), vt.NewEmulator(width, height))
}

// TerminalCommand is Terminal for a caller that prepares the command or the emulator, such as its colours.
func (e *Env) TerminalCommand(cmd *exec.Cmd, emulator *vt.Emulator) *Terminal {
	e.t.Helper()
	controller, device, err := pty.Open()
	Check(e.t, err)
	defer device.Close()
	Check(e.t, pty.Setsize(controller, windowSize(emulator.Width(), emulator.Height())))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = device, device, device
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	term := &Terminal{Process: e.StartCommand(cmd), PTY: controller, emulator: emulator, drained: make(chan struct{})}
	go term.answerQueries()
	go term.draw()
	e.t.Cleanup(func() {
		if e.t.Failed() {
			e.t.Logf("the last screen of %v:\n%s", cmd, term.Screen())
		}
		controller.Close()
	})
	return term
}

func windowSize(width, height int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
}

// answerQueries passes on the emulator's replies. It drains them to the end, as the emulator blocks on each.
func (t *Terminal) answerQueries() {
	_, _ = io.Copy(t.PTY, t.emulator)
	_, _ = io.Copy(io.Discard, t.emulator)
}

func (t *Terminal) draw() {
	defer close(t.drained)
	defer t.emulator.InputPipe().(io.Closer).Close()
	chunk := make([]byte, 64<<10)
	for {
		n, err := t.PTY.Read(chunk)
		_, _ = t.stdout.Write(chunk[:n])
		t.Inspect(func(emulator *vt.Emulator) { _, _ = emulator.Write(chunk[:n]) })
		if err != nil {
			return
		}
	}
}

// Inspect gives sole use of the emulator, for cells, colours and modes.
func (t *Terminal) Inspect(use func(*vt.Emulator)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	use(t.emulator)
}

// Screen is the text on the screen now.
func (t *Terminal) Screen() (screen string) {
	t.Inspect(func(emulator *vt.Emulator) { screen = emulator.String() })
	return screen
}

// Resize changes the size of the terminal, which signals the program.
func (t *Terminal) Resize(width, height int) {
	t.env.t.Helper()
	t.Inspect(func(emulator *vt.Emulator) { emulator.Resize(width, height) })
	Check(t.env.t, pty.Setsize(t.PTY, windowSize(width, height)))
}

// Wait waits for the program to end and for its last output to be drawn.
func (t *Terminal) Wait() Result {
	t.env.t.Helper()
	result := t.Process.Wait()
	WaitFor(t.env.t, "the terminal to close", func() bool { return isClosed(t.drained) })
	result.Stdout = t.Stdout()
	return result
}

// WaitScreen waits until the screen meets a condition, and returns that screen.
func (t *Terminal) WaitScreen(what string, condition func(screen string) bool) (screen string) {
	t.env.t.Helper()
	WaitFor(t.env.t, what, func() bool {
		t.env.t.Helper()
		ended := isClosed(t.drained)
		screen = t.Screen()
		met := condition(screen)
		if !met && ended {
			t.env.t.Fatalf("%v ended before %s", t.Cmd, what)
		}
		return met
	})
	return screen
}

// WaitText waits until the text is on the screen, and returns that screen.
func (t *Terminal) WaitText(text string) string {
	t.env.t.Helper()
	return t.WaitScreen("the screen to show "+text, func(screen string) bool { return strings.Contains(screen, text) })
}

// WaitGone waits until the text is not on the screen.
func (t *Terminal) WaitGone(text string) {
	t.env.t.Helper()
	t.WaitScreen("the screen to lose "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}

// WaitMatch waits until the screen matches a regular expression, and returns the match and its groups.
func (t *Terminal) WaitMatch(pattern string) []string {
	t.env.t.Helper()
	re := regexp.MustCompile("(?m)" + pattern)
	return re.FindStringSubmatch(t.WaitScreen("the screen to match "+pattern, re.MatchString))
}

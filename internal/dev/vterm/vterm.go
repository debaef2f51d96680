// Package vterm runs a program on a pseudo-terminal and keeps its screen, for tests and benchmarks.
package vterm

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Term is a pseudo-terminal with an emulator behind it.
type Term struct {
	// PTY is the controlling side: write to it to type.
	PTY *os.File

	closed   chan struct{}
	mu       sync.Mutex
	emulator *vt.Emulator
	drawn    time.Time     // when the latest output was read
	changed  chan struct{} // closed at the next output
}

// Start starts cmd on a new terminal, and copies all that it writes to raw. The caller waits for cmd and closes PTY.
func Start(cmd *exec.Cmd, emulator *vt.Emulator, raw io.Writer) (*Term, error) {
	controller, err := pty.StartWithAttrs(cmd, windowSize(emulator.Width(), emulator.Height()),
		&syscall.SysProcAttr{Setsid: true, Setctty: true})
	if err != nil {
		return nil, err
	}
	_, _ = emulator.WriteString(ansi.ResetModeSynchronizedOutput) // so that it reports the mode as known
	t := &Term{PTY: controller, emulator: emulator, closed: make(chan struct{}), changed: make(chan struct{})}
	go t.answerQueries()
	go t.draw(raw)
	return t, nil
}

func windowSize(width, height int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
}

// answerQueries passes on the emulator's replies. It drains them to the end, as the emulator blocks on each.
func (t *Term) answerQueries() {
	_, _ = io.Copy(t.PTY, t.emulator)
	_, _ = io.Copy(io.Discard, t.emulator)
}

func (t *Term) draw(raw io.Writer) {
	defer close(t.closed)
	defer t.emulator.InputPipe().(io.Closer).Close()
	chunk := make([]byte, 64<<10)
	var titles titleFilter
	var held []byte
	for {
		n, err := t.PTY.Read(chunk)
		at := time.Now()
		_, _ = raw.Write(chunk[:n])
		held = append(held, titles.apply(chunk[:n])...)
		whole := held
		if err == nil {
			whole = wholeFrames(held)
		}
		held = held[len(whole):]
		t.Inspect(func(emulator *vt.Emulator) {
			_, _ = emulator.Write(whole)
			close(t.changed)
			t.drawn = at
			t.changed = make(chan struct{})
		})
		if err != nil {
			return
		}
	}
}

// Closed is closed once no process has the terminal open and all output is drawn.
func (t *Term) Closed() <-chan struct{} { return t.closed }

// Inspect gives sole use of the emulator, for cells, colours and modes.
func (t *Term) Inspect(use func(*vt.Emulator)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	use(t.emulator)
}

// Screen is the text on the screen now.
func (t *Term) Screen() (screen string) {
	t.Inspect(func(emulator *vt.Emulator) { screen = emulator.String() })
	return screen
}

// SetSize changes the size of the terminal, which signals the program.
func (t *Term) SetSize(width, height int) error {
	t.Inspect(func(emulator *vt.Emulator) { emulator.Resize(width, height) })
	return pty.Setsize(t.PTY, windowSize(width, height))
}

// Frame is the screen after some output.
type Frame struct {
	Text string
	At   time.Time // when that output was read
}

// Await returns the first frame that meets a condition or, with an error, the last that did not.
// It tries the condition at each output, and now and then in case it depends on more than the screen.
func (t *Term) Await(limit time.Duration, condition func(screen string) bool) (Frame, error) {
	timeout := time.After(limit)
	again := time.Tick(50 * time.Millisecond)
	for closed := false; ; {
		var frame Frame
		var changed chan struct{}
		t.Inspect(func(emulator *vt.Emulator) {
			frame = Frame{emulator.String(), t.drawn}
			changed = t.changed
		})
		if condition(frame.Text) {
			return frame, nil
		}
		if closed {
			return frame, errors.New("the program ended")
		}
		select {
		case <-changed:
		case <-again:
		case <-t.closed:
			closed = true
		case <-timeout:
			return frame, fmt.Errorf("gave up after %v", limit)
		}
	}
}

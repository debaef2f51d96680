package main

import (
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"

	"fleettop/internal/dev/vterm"
)

// screen is fleettop on a terminal of 160 by 50.
type screen struct {
	*vterm.Term
	cmd   *exec.Cmd
	began time.Time
}

func (h *home) open(args ...string) (*screen, error) {
	emulator := vt.NewEmulator(160, 50)
	s := &screen{cmd: h.command(h.binary, args...), began: time.Now()}
	var err error
	s.Term, err = vterm.Start(s.cmd, emulator, io.Discard)
	return s, err
}

// openLoaded opens the UI, and waits until the live session shows and all history is read.
func (h *home) openLoaded() (*screen, error) {
	s, err := h.open()
	if err != nil {
		return nil, err
	}
	_, err = s.await("the end of loading", func(text string) bool {
		return strings.Contains(text, liveTitle) && !strings.Contains(strings.ToLower(text), "loading")
	})
	return s, err
}

func (s *screen) close() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
	s.PTY.Close()
}

// await returns when the output arrived that first met the condition.
func (s *screen) await(what string, condition func(string) bool) (time.Time, error) {
	frame, err := s.Await(2*time.Minute, condition)
	if err != nil {
		return time.Time{}, fmt.Errorf("waiting for %s: %w\n%s", what, err, frame.Text)
	}
	return frame.At, nil
}

func (s *screen) awaitText(text string) (time.Time, error) {
	return s.await(text, func(screen string) bool { return strings.Contains(screen, text) })
}

// press times a key until the text shows.
func (s *screen) press(key, text string) (time.Duration, error) {
	pressed := time.Now()
	if _, err := s.PTY.WriteString(key); err != nil {
		return 0, err
	}
	shown, err := s.awaitText(text)
	return shown.Sub(pressed), err
}

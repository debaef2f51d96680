package vterm

import (
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
)

func TestATitleStaysOffTheScreen(t *testing.T) {
	cmd := exec.Command("printf", "%s", "\x1b]0;✳ title\a✳ text")
	term, err := Start(cmd, vt.NewEmulator(20, 2), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer term.PTY.Close()
	frame, err := term.Await(time.Minute, func(screen string) bool { return strings.Contains(screen, "text") })
	if waited := cmd.Wait(); err != nil || waited != nil || strings.TrimSpace(frame.Text) != "✳ text" {
		t.Errorf("the screen is %q: %v, %v", frame.Text, err, waited)
	}
}

func TestAFrameIsDrawnOnlyWhenWhole(t *testing.T) {
	const begin, end = "\x1b[?2026h", "\x1b[?2026l"
	for output, want := range map[string]string{
		"plain":                           "plain",
		begin + "top":                     "",
		begin + "one" + end:               begin + "one" + end,
		begin + "one" + end + begin + "t": begin + "one" + end,
		"one" + begin[:4]:                 "one",
		begin + "one" + end[:4]:           "",
	} {
		if got := string(wholeFrames([]byte(output))); got != want {
			t.Errorf("of %q it draws %q, want %q", output, got, want)
		}
	}
}

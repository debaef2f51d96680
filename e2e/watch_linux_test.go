package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"fleettop/internal/demo/claudefile"
	"fleettop/internal/dev/testenv"
)

func TestWatchingOpensNothingOfTheUsers(t *testing.T) {
	e := testenv.New(t)
	testenv.Check(t, os.RemoveAll(e.ClaudeDir))
	documents := filepath.Join(e.Home, "Documents")
	e.Write(filepath.Join(documents, "shop", ".claude", "settings.json"), "{}")
	e.Write(filepath.Join(e.Home, ".local", "notes"), "")
	e.Write(filepath.Join(e.Home, ".config", "notes"), "")

	opened, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	testenv.Check(t, err)
	defer unix.Close(opened)
	for _, dir := range []string{"Documents", "Documents/shop/.claude", ".local/notes", ".config/notes", ".gitconfig"} {
		_, err := unix.InotifyAddWatch(opened, filepath.Join(e.Home, dir), unix.IN_OPEN)
		testenv.Check(t, err)
	}

	screen := e.Terminal(120, 30, "fleettop")
	screen.WaitText(".claude")
	session := claudefile.NewSession(e.ClaudeDir, filepath.Join(documents, "shop"), claudefile.NewUUID())
	session.Now = func() time.Time { return time.Now().Add(-11 * time.Minute) }
	session.Main.Prompt("Count the carts.")
	screen.Press("a")
	screen.WaitText("Count the carts.")

	if size, _ := unix.Read(opened, make([]byte, 4096)); size > 0 {
		t.Error("something in the home was opened")
	}
	var home unix.Stat_t
	testenv.Check(t, unix.Stat(e.Home, &home))
	held, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fdinfo/*", screen.PID()))
	for _, path := range held {
		if info, _ := os.ReadFile(path); strings.Contains(string(info), fmt.Sprintf(" ino:%x ", home.Ino)) {
			t.Errorf("the home itself is watched:\n%s", info)
		}
	}
}

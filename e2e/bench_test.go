package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"fleettop/internal/dev/testenv"
)

// The benchmark drives the commands and the UI by their text, so it could rot unseen. This checks only that each
// row gets a figure.
func TestTheBenchmarkMeasuresEveryRow(t *testing.T) {
	testenv.NeedLinux(t, "/proc")
	testenv.Need(t, "FLEETTOP_TEST_BENCH", "a yes")
	openssh := testenv.Need(t, "FLEETTOP_TEST_OPENSSH", "root, and Debian's OpenSSH unpacked")
	e, _ := testenv.NewDemo(t)
	folder := filepath.Join(e.Root, "folder")
	e.MustRun("cp", "-R", e.ClaudeDir, folder)
	shareGo(t, e)
	table := e.MustRun("go", "-C", testenv.Checkout(), "run", "./internal/dev/bench", "-fleettop", testenv.Binary(t),
		"-small", folder, "-large", folder, "-huge", folder, "-ccusage", e.Write("ccusage", "#!/bin/sh\n"),
		"-runs", "1", "-idle", "1s", "-soak", "12s", "-transcript", "0.01", "-openssh", openssh, "-hosts", "2")
	if !strings.Contains(table, "| The demo after") || strings.Contains(table, "not measured") {
		t.Error(table)
	}
}

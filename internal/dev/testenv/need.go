package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/term"
)

// requireVar turns each skip for a missing tool into a failure.
const requireVar = "FLEETTOP_TEST_REQUIRE"

// Need returns the path that an environment variable gives for something that Go alone does not
// provide. If it is unset the test is skipped, or fails under .ci/run.
func Need(t testing.TB, variable, what string) string {
	t.Helper()
	if path := os.Getenv(variable); path != "" {
		return path
	}
	reason := fmt.Sprintf("needs %s in $%s", what, variable)
	if os.Getenv(requireVar) != "" {
		t.Fatal(reason)
	}
	if list, err := os.OpenFile(skippedList(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		name, _, _ := strings.Cut(t.Name(), "/")
		fmt.Fprintln(list, name)
		list.Close()
	}
	t.Skip(reason)
	return ""
}

// NeedLinux skips a test that needs what only Linux has, such as namespaces.
func NeedLinux(t testing.TB, what string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs " + what)
	}
}

func skippedList() string { return filepath.Join(sharedDir, "skipped") }

// reportSkipped says in one line what was skipped. Without -v, go test discards all that a passing
// package prints, so the line goes to go test's own standard error, or else to the terminal.
func reportSkipped() {
	list, err := os.ReadFile(skippedList())
	if err != nil || testing.Verbose() {
		return
	}
	tests := len(slices.Compact(slices.Sorted(strings.FieldsSeq(string(list)))))
	line := fmt.Sprintf("Skipped %d end-to-end tests that need more than Go; -v names them, and .ci/run runs them.",
		tests)
	goTest := strconv.Itoa(os.Getppid())
	for _, path := range []string{"/proc/" + goTest + "/fd/2", "/dev/tty"} {
		out, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			continue
		}
		defer out.Close()
		if term.IsTerminal(out.Fd()) { // any later, it would land on the shell's prompt
			fmt.Fprintln(out, line)
			return
		}
		const afterItEnds = `while grep -qs '^State:.[^Z]' "/proc/$1/status"; do sleep 0.05; done; echo "$2"`
		last := exec.Command("sh", "-c", afterItEnds, "sh", goTest, line)
		last.Stdout = out
		_ = last.Start()
		return
	}
}

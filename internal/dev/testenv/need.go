package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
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

func skippedList() string { return filepath.Join(sharedDir, "skipped") }

// reportSkipped names the skipped tests. Without -v, go test discards all that a passing
// package prints, so the list goes to go test's own standard error, or else to the terminal.
func reportSkipped() {
	list, err := os.ReadFile(skippedList())
	if err != nil || testing.Verbose() {
		return
	}
	names := slices.Compact(slices.Sorted(strings.FieldsSeq(string(list))))
	for _, path := range []string{fmt.Sprintf("/proc/%d/fd/2", os.Getppid()), "/dev/tty"} {
		// In a regular file, go test's next line would overwrite the list.
		if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
			continue
		}
		if out, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			fmt.Fprintf(out, "Skipped all or part of %d end-to-end tests that need more than Go; .ci/run runs them:\n%s\n",
				len(names), ansi.Wordwrap(strings.Join(names, ", "), 120, ""))
			out.Close()
			return
		}
	}
}

package sessionfs

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTwoBuildsOfOneSizeAndVersionShareNoCache(t *testing.T) {
	dir := t.TempDir()
	build := func(name, word string) (id string, size int64) {
		source, program := filepath.Join(dir, "main.go"), filepath.Join(dir, name)
		if err := os.WriteFile(source, []byte("package main\nfunc main() { println(`"+word+"`) }"), 0o600); err != nil {
			t.Fatal(err)
		}
		out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, source).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		info, _ := os.Stat(program)
		return buildIDOf(program), info.Size()
	}
	one, size := build("one", "this")
	other, otherSize := build("other", "that")
	if again, _ := build("again", "this"); one == other || one != again || size != otherSize {
		t.Errorf("of %d and %d bytes, they are %q and %q, and the first built again is %q",
			size, otherSize, one, other, again)
	}
}

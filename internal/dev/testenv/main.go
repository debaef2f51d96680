// Package testenv runs the fleettop binary and Claude Code in a scratch home, apart from the machine's own.
package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"

	"fleettop/internal/platform"
)

// sharedDirVar hands the built binary from a test process to its sealed copy.
const sharedDirVar = "FLEETTOP_TEST_SHARED"

// sharedDir holds what all tests of a package use: the binary and the system's tools.
var sharedDir string

// Main runs a package's tests. Call it from TestMain in each package that uses New.
func Main(m *testing.M) { os.Exit(withSharedDir(m.Run)) }

func withSharedDir(run func() int) int {
	idleIfAsked()
	allowManyDescriptors()
	// Under nohup, or in a shell's background, the programs under test would inherit these as ignored.
	for _, inherited := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(inherited) {
			signal.Notify(make(chan os.Signal, 1), inherited)
		}
	}
	sharedDir = os.Getenv(sharedDirVar)
	if sharedDir != "" {
		return run()
	}
	var err error
	if sharedDir, err = os.MkdirTemp("", "fleettop-test-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(sharedDir)
	return run()
}

// Checkout is the root of the source tree.
func Checkout() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..", "..")
}

// Binary is the path of fleettop, built once for the package's tests.
func Binary(t testing.TB) string {
	t.Helper()
	if sharedDir == "" {
		t.Fatal("this package's TestMain must call testenv.Main")
	}
	dependOnSources()
	if err := prepare(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(sharedDir, "fleettop")
}

var prepare = sync.OnceValue(func() error {
	if os.Getenv(sharedDirVar) != "" {
		return nil
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(sharedDir, "fleettop"), ".")
	if platform.Imitated {
		build.Args = slices.Insert(build.Args, 2, "-tags=macrules")
	}
	build.Dir = Checkout()
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building fleettop: %w\n%s", err, out)
	}
	return linkSystemTools()
})

// dependOnSources lists the source folders. go test does not know what the binary was built
// from, but it does drop a cached result when a folder that the test read has changed.
var dependOnSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(Checkout(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		return nil
	})
})

func systemTools() string { return filepath.Join(sharedDir, "system") }

// linkSystemTools makes a PATH entry with the system's programs, less any claude or fleettop among them.
func linkSystemTools() error {
	if err := os.Mkdir(systemTools(), 0o755); err != nil {
		return err
	}
	linked := map[string]bool{"claude": true, "fleettop": true}
	for _, dir := range []string{"/usr/bin", "/bin"} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); !linked[name] {
				linked[name] = true
				if err := os.Symlink(filepath.Join(dir, name), filepath.Join(systemTools(), name)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

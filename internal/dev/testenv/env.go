package testenv

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"fleettop/internal/offspring"
	"fleettop/internal/platform"
)

// Env is one test's machine: a home, a project and a PATH of its own, and no inherited variable.
type Env struct {
	Root      string // holds all the folders below
	Home      string
	ClaudeDir string // Home/.claude
	StateDir  string // fleettop's state; fleettop creates it
	Config    string // the path of fleettop's config file, which does not exist yet
	Project   string // the working directory of commands: a git repository with one commit
	Bin       string // first on PATH, with fleettop in it

	t       testing.TB
	vars    []string
	started []*Process // the marker is hidden in some, on a Mac
	mu      sync.Mutex
}

// New makes an Env without Claude Code. When the test ends, every process started in it
// is killed, detached ones included, and its files are removed.
func New(t testing.TB) *Env {
	t.Helper()
	binary := Binary(t)
	// t.TempDir, and a Mac's TMPDIR, are too long a path for the sockets that Claude Code and tmux put in TMPDIR.
	root, err := os.MkdirTemp("/tmp", "ft-")
	Check(t, err)
	root, err = filepath.EvalSymlinks(root)
	Check(t, err)
	e := &Env{Root: root, Project: filepath.Join(root, "project"), Bin: filepath.Join(root, "bin"), t: t}
	t.Cleanup(e.remove)
	e.setHome(filepath.Join(root, "home"))
	if platform.Mac { // where /tmp and /var are links
		Check(t, errors.Join(os.Mkdir(filepath.Join(root, "private"), 0o755), os.Symlink("private", e.Home)))
	}
	tmp := filepath.Join(root, "tmp")
	for _, dir := range []string{filepath.Join(e.ClaudeDir, "projects"), e.Bin, tmp} {
		Check(t, os.MkdirAll(dir, 0o755))
	}
	e.vars = append(e.vars,
		string(e.marker()), "TMPDIR="+tmp, "PATH="+e.Bin+":"+systemTools(),
		"SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color", "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1",
	)
	e.Link("fleettop", binary)
	e.Write(filepath.Join(e.Home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n")
	e.Write("README.md", "# A project for tests\n")
	e.MustRun("git", "init", "-q", "-b", "main")
	e.Commit()
	return e
}

func (e *Env) setHome(home string) {
	e.Home = home
	e.ClaudeDir = filepath.Join(home, ".claude")
	e.StateDir = filepath.Join(home, ".local", "state", "fleettop")
	e.Config = filepath.Join(home, ".config", "fleettop", "config.toml")
	e.Setenv("HOME", home)
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Setenv sets a variable for the commands started from now on.
func (e *Env) Setenv(name, value string) {
	e.Unsetenv(name)
	e.vars = append(e.vars, name+"="+value)
}

// Unsetenv removes a variable for the commands started from now on.
func (e *Env) Unsetenv(name string) {
	e.vars = slices.DeleteFunc(e.vars, func(v string) bool { return strings.HasPrefix(v, name+"=") })
}

// Environ is the whole environment of a command.
func (e *Env) Environ() []string { return slices.Clone(e.vars) }

// Link puts a program on the PATH under a name, in place of any that had it.
func (e *Env) Link(name, target string) {
	e.t.Helper()
	link := filepath.Join(e.Bin, name)
	Check(e.t, os.RemoveAll(link))
	Check(e.t, os.Symlink(target, link))
}

// Path makes a path absolute, taking a relative one from the project.
func (e *Env) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.Project, path)
}

// Write creates a file with its folders, and returns its absolute path. A script is made executable.
func (e *Env) Write(path, content string) string {
	e.t.Helper()
	path = e.Path(path)
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	Check(e.t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(e.t, os.WriteFile(path, []byte(content), mode))
	return path
}

// Read returns the content of a file that must exist.
func (e *Env) Read(path string) string {
	e.t.Helper()
	content, err := os.ReadFile(e.Path(path))
	Check(e.t, err)
	return string(content)
}

// Commit commits everything in the project.
func (e *Env) Commit() {
	e.t.Helper()
	e.MustRun("git", "add", "-A")
	e.MustRun("git", "commit", "-q", "--allow-empty", "-m", "Add files")
}

// marker is inherited by every process that descends from this Env, and by no other.
func (e *Env) marker() offspring.Marker { return offspring.Marker("FLEETTOP_TEST_ROOT=" + e.Root) }

// Processes lists the live processes that descend from this Env, detached ones included.
func (e *Env) Processes() []int {
	var pids []int
	for _, process := range e.marker().Processes() {
		pids = append(pids, process.PID)
	}
	return pids
}

func (e *Env) remove() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.marker().End()
	for _, process := range e.started {
		_ = process.Cmd.Process.Kill() // most have ended
	}
	gone := Eventually(Patience, func() bool { return e.marker().End() && os.RemoveAll(e.Root) == nil })
	if !gone {
		e.t.Errorf("could not clean up %s: processes %v, %v", e.Root, e.Processes(), os.RemoveAll(e.Root))
	}
}

// Package worktree gives each item of a sweep that edits its own checkout and branch. It never
// touches the user's checkout.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fleettop/fleet/sweep/child"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/paths"
)

// git runs git in a folder.
type git struct {
	dir   string
	env   []string
	stdin string
}

// run returns git's output. It is never cut short, which would leave lock files behind.
func (g git) run(args ...string) (string, error) {
	flags := []string{
		"--literal-pathspecs", "--no-optional-locks", "-c", "core.hooksPath=/dev/null", "-c", "commit.gpgSign=false",
		"-c", "gc.auto=0", "-c", "core.quotePath=false",
	}
	cmd := child.Command(context.Background(), g.dir, "git", append(flags, args...)...)
	cmd.Env = slices.Concat(child.WithoutRepo(cmd.Environ()), g.env, []string{"LANGUAGE=en"}) // errors are read
	var stderr child.Tail
	cmd.Stdin = strings.NewReader(g.stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", gitError{fmt.Sprintf("git %s: %s", args[0], stderr.Explain(err)), cmd.ProcessState.ExitCode()}
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// gitError is a failure of git, with its exit status.
type gitError struct {
	message string
	status  int
}

func (e gitError) Error() string { return e.message }

// ask runs a command that says no by exiting with 1. Any other failure is no answer.
func (g git) ask(args ...string) (out string, yes bool, err error) {
	out, err = g.run(args...)
	if failure, failed := errors.AsType[gitError](err); failed && failure.status == 1 {
		return "", false, nil
	}
	return out, err == nil, err
}

// paths runs a command that prints paths with -z.
func (g git) paths(args ...string) ([]string, error) {
	out, err := g.run(args...)
	return splitPaths(out), err
}

func splitPaths(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}

// Find returns the repository that holds a folder. It refuses one with uncommitted changes to
// tracked files, which the worktrees would lack.
func Find(dir string) (*spec.Repo, error) {
	if err := CheckGit(); err != nil {
		return nil, fmt.Errorf("edit workers need git for their worktrees, and %w", err)
	}
	g := git{dir: dir}
	out, err := g.run("rev-parse", "--show-toplevel", "--show-prefix", "HEAD")
	lines := strings.Split(out, "\n")
	if err != nil && !isOutside(err) && !strings.Contains(err.Error(), "HEAD") {
		return nil, err
	} else if err != nil || len(lines) != 3 {
		return nil, fmt.Errorf("edit workers each need a git worktree, and %s is not in a repository with a commit; "+
			"run git init and commit first", dir)
	}
	changed, err := g.run("status", "--short", "--untracked-files=no")
	if err != nil {
		return nil, err
	}
	if changed != "" {
		files := strings.Split(changed, "\n")
		return nil, fmt.Errorf(
			"these uncommitted changes would be missing from the workers' worktrees; commit or stash them first:\n%s",
			strings.Join(files[:min(10, len(files))], "\n"))
	}
	return &spec.Repo{Top: lines[0], Prefix: lines[1], Commit: lines[2]}, nil
}

// Tracked returns the files and folders that a worktree has, relative to the top.
func Tracked(repo *spec.Repo) (map[string]bool, error) {
	files, err := git{dir: repo.Top}.paths("ls-files", "-z")
	tracked := make(map[string]bool, len(files))
	for _, path := range files {
		for ; !tracked[path]; path = filepath.Dir(path) {
			tracked[path] = true
		}
	}
	return tracked, err
}

// Set is the worktrees and branches of one sweep.
type Set struct {
	repo     spec.Repo
	id       string
	dir      string
	identity func() []string
	registry sync.Mutex
}

// NewSet returns the worktrees of a sweep, which live in a folder.
func NewSet(repo spec.Repo, sweepID, dir string) *Set {
	return &Set{repo: repo, id: sweepID, dir: dir, identity: sync.OnceValue(func() []string {
		if _, err := (git{dir: repo.Top}).run("var", "GIT_COMMITTER_IDENT"); err == nil {
			return nil
		}
		return []string{
			"GIT_AUTHOR_NAME=fleettop", "GIT_AUTHOR_EMAIL=fleettop@localhost",
			"GIT_COMMITTER_NAME=fleettop", "GIT_COMMITTER_EMAIL=fleettop@localhost",
		}
	})}
}

func (s *Set) in(dir string) git { return git{dir: dir, env: s.identity()} }

// register runs a command that lists the worktrees, which fails while another is half added.
func (s *Set) register(args ...string) error {
	s.registry.Lock()
	defer s.registry.Unlock()
	_, err := s.in(s.repo.Top).run(args...)
	return err
}

func (s *Set) branch(name string) string { return "fleettop-" + s.id + "/" + name }

func (s *Set) has(branch string) (bool, error) {
	// A command that says no by its exit status could not be told from a git that does not run.
	found, err := git{dir: s.repo.Top}.run("for-each-ref", "--format=%(refname)", "refs/heads/"+branch)
	return found == "refs/heads/"+branch, err
}

// changeBranch runs `git branch` on a branch that need not exist.
func (s *Set) changeBranch(flag, branch string, more ...string) error {
	if exists, err := s.has(branch); !exists {
		return err
	}
	return s.register(append([]string{"branch", flag, branch}, more...)...)
}

// Submodules lists the folders of a repository that are other repositories, relative to its top.
func Submodules(repo *spec.Repo) ([]string, error) { return submodulesIn(repo.Top) }

func submodulesIn(top string) (paths []string, err error) {
	entries, err := git{dir: top}.paths("ls-files", "-z", "--stage")
	for _, entry := range entries {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// GitDir returns the folder in which the repository that holds dir keeps its history, or "" outside one.
func GitDir(dir string) (string, error) {
	path, err := git{dir: dir}.run("rev-parse", "--git-common-dir")
	switch {
	case err == nil:
		return paths.Resolve(dir, path), nil
	case isOutside(err):
		return "", nil
	}
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, missing := os.Lstat(filepath.Join(above, ".git")); missing == nil {
			return "", cmp.Or(CheckGit(), err)
		}
	}
	return "", nil // no git is needed where there is no repository
}

func isOutside(err error) bool { return strings.Contains(err.Error(), "not a git repository") }

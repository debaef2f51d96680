// Package worktree gives each item of a sweep that edits its own checkout and branch. It never
// touches the user's checkout.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"fleettop/fleet/sweep/child"
	"fleettop/fleet/sweep/spec"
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
	cmd.Env = append(child.WithoutRepo(cmd.Environ()), g.env...)
	var stderr child.Tail
	cmd.Stdin = strings.NewReader(g.stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], stderr.Explain(err))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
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
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("edit workers need git for their worktrees; install it")
	}
	g := git{dir: dir}
	out, err := g.run("rev-parse", "--show-toplevel", "--show-prefix", "HEAD")
	lines := strings.Split(out, "\n")
	if err != nil && !strings.Contains(err.Error(), "not a git repository") && !strings.Contains(err.Error(), "HEAD") {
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

func (s *Set) has(branch string) bool {
	_, err := s.in(s.repo.Top).run("rev-parse", "--verify", "--quiet", "refs/heads/"+branch)
	return err == nil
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
func GitDir(dir string) string {
	path, err := git{dir: dir}.run("rev-parse", "--git-common-dir")
	if err != nil || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

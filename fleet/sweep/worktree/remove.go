package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fleettop/internal/humanize"
)

// Branches lists the items' branches, those of earlier tries too. The branches that Apply made are the user's.
func (s *Set) Branches() ([]string, error) {
	if _, err := os.Stat(s.repo.Top); err != nil {
		return nil, nil
	}
	out, err := git{dir: s.repo.Top}.run("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/"+s.branch(""))
	isGathered := func(branch string) bool { return strings.HasPrefix(branch, s.branch(gathered)) }
	return slices.DeleteFunc(strings.Fields(out), isGathered), err
}

// OnlyCopies names the work that would be lost with the branches and the folder of a sweep that began at a time.
func (s *Set) OnlyCopies(branches []string, began time.Time) (work []string, err error) {
	if len(branches) > 0 {
		if work, err = s.unmerged(branches, began); err != nil {
			return nil, err
		}
	}
	if kept := filesUnder(s.keptDir(), "."); len(kept) > 0 {
		work = append(work, fmt.Sprintf("files that no branch holds, in %s: %s", s.keptDir(), humanize.Some(kept)))
	}
	markers, _ := filepath.Glob(filepath.Join(s.dir, "*.ready"))
	for _, marker := range markers {
		work = append(work, "the worktree "+strings.TrimSuffix(marker, ".ready")+", which was never committed")
	}
	return work, nil
}

// unmerged names the branches with a change that no other branch has. Apply copies commits, so it is changes that
// are compared.
func (s *Set) unmerged(branches []string, began time.Time) (work []string, err error) {
	own := s.branch("[0-9]*")
	elsewhere, err := s.changes(fmt.Sprint("--since=", began.Add(-time.Minute).Unix()), "HEAD", "--exclude="+own,
		"--branches", "--remotes")
	if err != nil {
		return nil, err
	}
	held := map[string]bool{}
	for _, change := range elsewhere {
		held[change] = true
	}
	changes, err := s.changes("--branches=" + own)
	if err != nil {
		return nil, err
	}
	sources, err := git{dir: s.repo.Top}.run("log", "--no-merges", "--format=%H %S",
		"--branches="+own, "^"+s.repo.Commit)
	lost := map[string]bool{}
	for line := range strings.Lines(sources) {
		commit, branch, _ := strings.Cut(strings.TrimSpace(line), " ")
		lost[branch] = lost[branch] || changes[commit] != "" && !held[changes[commit]]
	}
	for _, branch := range branches {
		if lost[branch] {
			work = append(work, "the branch "+branch)
		}
	}
	return work, err
}

// changes returns, by commit, an id of what each of some commits since the sweep's changes.
func (s *Set) changes(commits ...string) (map[string]string, error) {
	g := git{dir: s.repo.Top}
	args := []string{
		"log", "-p", "-U0", "--no-merges", "--no-color", "--no-ext-diff", "--no-textconv", "--full-index",
		"--format=commit %H",
	}
	patches, err := g.run(slices.Concat(args, commits, []string{"^" + s.repo.Commit, "--"})...)
	if err != nil {
		return nil, err
	}
	g.stdin = patches + "\n"
	ids, err := g.run("patch-id", "--stable")
	changes := map[string]string{}
	for line := range strings.Lines(ids) {
		change, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		changes[commit] = change
	}
	return changes, err
}

// Remove deletes some branches and every worktree. It deletes nothing while one of the branches is checked out.
func (s *Set) Remove(branches []string) error {
	if _, err := os.Stat(s.repo.Top); err != nil {
		return nil
	}
	g := git{dir: s.repo.Top}
	err := s.checkNotOut(branches)
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(s.dir) // there is none before the first worker
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, s.remove(filepath.Join(s.dir, entry.Name())))
		}
	}
	if err != nil || len(branches) == 0 {
		return err
	}
	g.stdin = "delete refs/heads/" + strings.Join(branches, "\ndelete refs/heads/") + "\n"
	_, err = g.run("update-ref", "--stdin")
	return err
}

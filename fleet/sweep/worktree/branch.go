package worktree

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
)

// span is the commits of an item's branch as it stands, which the user may have changed.
type span struct {
	from, tip string
	single    bool // it is one commit on the sweep's
}

// spanOf reports too whether the branch exists.
func (s *Set) spanOf(branch string) (own span, exists bool, err error) {
	g := git{dir: s.repo.Top}
	out, err := g.run("rev-list", "--parents", "--max-count=1", "refs/heads/"+branch, "--")
	if err != nil {
		if exists, unknown := s.has(branch); !exists {
			return span{from: s.repo.Commit}, false, unknown
		}
		return span{}, false, err
	}
	tip, parents, _ := strings.Cut(out, " ")
	own = span{s.repo.Commit, tip, parents == s.repo.Commit}
	if own.single {
		return own, true, nil
	}
	// A branch that was rebased on the checkout's later work, or has merged it, is not the author of that.
	if fork, err := g.run("merge-base", tip, "HEAD"); err == nil && fork != tip { // HEAD may have no commit
		_, isLater, err := g.ask("merge-base", "--is-ancestor", s.repo.Commit, fork)
		if isLater {
			own.from = fork
		}
		return own, true, err
	}
	return own, true, nil
}

// CheckRetry refuses to run an item again if its branch could not take the new work, or lacks the work to go on from.
func (s *Set) CheckRetry(items []fleet.SweepItem, goesOn bool) error {
	branches, err := s.Branches()
	var own []string
	for i := range items {
		if items[i].Branch == "" {
			continue
		}
		if own = append(own, items[i].Branch); goesOn && err == nil && !slices.Contains(branches, items[i].Branch) {
			return fmt.Errorf("%s has no work to go on from: %s", items[i].Item, goneReason(&items[i]))
		}
	}
	return errors.Join(err, s.checkNotOut(own))
}

func (s *Set) checkNotOut(branches []string) error {
	checkouts, err := git{dir: s.repo.Top}.run("worktree", "list", "--porcelain")
	for line := range strings.Lines(checkouts) {
		branch, ok := strings.CutPrefix(strings.TrimSpace(line), "branch refs/heads/")
		if ok && slices.Contains(branches, branch) {
			return fmt.Errorf("the branch %s is checked out; switch to another first", branch)
		}
	}
	return err
}

func goneReason(item *fleet.SweepItem) string {
	if item.Commit == "" {
		return "its branch is gone"
	}
	return fmt.Sprintf("its branch is gone; `git branch %s %.12s` brings it back", item.Branch, item.Commit)
}

// Diff returns an item's change as apply would take it, and says how that differs from what its worker left.
func (s *Set) Diff(item *fleet.SweepItem) (diff, remark string, err error) {
	if item.Branch == "" {
		return "", "", nil
	}
	g := git{dir: s.repo.Top}
	own, exists, err := s.spanOf(item.Branch)
	switch {
	case err != nil:
		return "", "", err
	case !exists:
		remark = goneReason(item)
		own.tip = item.Commit
		if _, err := g.run("cat-file", "-e", item.Commit); err != nil {
			return "", "its branch is gone", nil
		}
	case item.Commit != "" && own.tip != item.Commit:
		remark = "its branch has been changed since its worker and verify ended"
	}
	diff, err = g.run("diff-tree", "-p", "-M", "--no-color", own.from, own.tip)
	return diff, remark, err
}

// pickable returns what cherry-pick takes for a span: its commits or, if some are merges, one that stands for all.
func (s *Set) pickable(item *fleet.SweepItem, own span) (string, error) {
	commits := own.from + ".." + own.tip
	if own.single {
		return commits, nil
	}
	g := s.in(s.repo.Top)
	merges, err := g.run("rev-list", "--merges", commits)
	if err != nil || strings.TrimSpace(merges) == "" {
		return commits, err
	}
	g.stdin = s.commitMessage(item.Item)
	return g.run("commit-tree", own.tip+"^{tree}", "-p", own.from)
}

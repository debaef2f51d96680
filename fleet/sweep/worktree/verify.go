package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"fleettop/internal/humanize"
)

// Verification is what came of verify.
type Verification struct {
	Output    string
	Rejection error    // nil if it passed
	Changed   []string // the files of the branch that it changed
}

// Verify saves the worktree and runs a command in it. The command sees the change as uncommitted and
// unstaged, as it would in the user's own checkout: one that asks `git diff` must not find nothing.
func (t Tree) Verify(ctx context.Context, command string) (v Verification, err error) {
	saved, err := t.Save()
	if err != nil {
		return v, err
	}
	g := t.set.in(t.Path)
	base, _ := t.start()
	if _, err := g.run("reset", "--quiet", "--mixed", "--intent-to-add", base); err != nil {
		return v, err
	}
	v.Output, v.Rejection = t.shell(ctx, command, false)
	staged := cmp.Or(saved.Commit, base)
	if _, err := g.run("read-tree", "--reset", staged); err != nil {
		return v, err
	}
	differing, err := g.paths("diff", "-z", "--name-only", "--no-renames", base)
	if err != nil {
		return v, err
	}
	slices.Sort(differing)
	undone := slices.DeleteFunc(slices.Clone(saved.Files), func(file string) bool {
		_, differs := slices.BinarySearch(differing, file)
		return differs
	})
	if len(undone) > 0 && len(undone) == len(saved.Files) {
		_, err := g.run("read-tree", "--reset", "-u", staged)
		return v, errors.Join(fmt.Errorf("verify undid the change to %s, so it has not checked it",
			humanize.Some(undone)), err)
	}
	v.Changed, err = t.markAfterVerify()
	return v, err
}

// markAfterVerify returns the files of the branch that differ from what was saved.
func (t Tree) markAfterVerify() (changed []string, err error) {
	before, err := t.leftovers()
	if err != nil {
		return nil, err
	}
	modified, err := t.list("--modified")
	var others []string
	for _, file := range modified {
		if before.has(file) {
			others = append(others, file)
		} else {
			changed = append(changed, file)
		}
	}
	return changed, errors.Join(err, t.mark(others))
}

package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"fleettop/fleet"
)

// Apply puts the items' commits, in order, on one new branch, leaving out those that conflict.
func (s *Set) Apply(ctx context.Context, items []fleet.SweepItem) (applied fleet.Applied, err error) {
	path := filepath.Join(s.dir, fmt.Sprint("apply-", os.Getpid()))
	if err := s.add(path, s.repo.Commit); err != nil {
		return applied, err
	}
	defer func() { err = errors.Join(err, s.remove(path)) }()
	g := s.in(path)
	applied = fleet.Applied{Branch: s.branch("all"), Items: []string{}, Conflicts: []fleet.Conflict{}}
	for _, item := range items {
		if err := ctx.Err(); err != nil {
			return applied, err
		}
		// The range takes in any commits that the user has added to the branch.
		_, failure := g.run("cherry-pick", "--keep-redundant-commits", s.repo.Commit+"..refs/heads/"+item.Branch)
		if failure == nil {
			applied.Items = append(applied.Items, item.Item)
			continue
		}
		files, err := g.paths("diff", "-z", "--name-only", "--diff-filter=U")
		if err != nil || len(files) == 0 {
			return applied, fmt.Errorf("cannot apply %s: %w", item.Branch, errors.Join(failure, err))
		}
		applied.Conflicts = append(applied.Conflicts, fleet.Conflict{Item: item.Item, Branch: item.Branch, Files: files})
		if _, err := g.run("cherry-pick", "--abort"); err != nil {
			return applied, err
		}
	}
	for n := 2; s.has(applied.Branch); n++ {
		applied.Branch = s.branch(fmt.Sprint("all-", n))
	}
	_, err = g.run("branch", applied.Branch)
	return applied, err
}

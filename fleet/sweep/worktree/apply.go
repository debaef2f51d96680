package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"fleettop/fleet"
)

// gathered starts the name of each branch that Apply makes.
const gathered = "all"

// Apply puts the items' commits, in order, on one new branch, leaving out those that conflict or are gone.
func (s *Set) Apply(ctx context.Context, items []fleet.SweepItem) (applied fleet.Applied, err error) {
	path := filepath.Join(s.dir, fmt.Sprint("apply-", os.Getpid()))
	if err := s.add(path, s.repo.Commit); err != nil {
		return applied, err
	}
	defer func() { err = errors.Join(err, s.remove(path)) }()
	g := s.in(path)
	applied = fleet.Applied{
		Branch: s.branch(gathered), Items: []string{}, Conflicts: []fleet.Conflict{}, Missing: []fleet.Missing{},
	}
	for i := range items {
		if err := ctx.Err(); err != nil {
			return applied, err
		}
		item := &items[i]
		switch conflicts, err := s.pick(g, item); {
		case err != nil:
			applied.Missing = append(applied.Missing,
				fleet.Missing{Item: item.Item, Branch: item.Branch, Reason: err.Error()})
		case len(conflicts) > 0:
			applied.Conflicts = append(applied.Conflicts,
				fleet.Conflict{Item: item.Item, Branch: item.Branch, Files: conflicts})
		default:
			applied.Items = append(applied.Items, item.Item)
		}
	}
	for n := 2; ; n++ {
		if taken, err := s.has(applied.Branch); err != nil {
			return applied, err
		} else if !taken {
			break
		}
		applied.Branch = s.branch(fmt.Sprint(gathered, "-", n))
	}
	_, err = g.run("branch", applied.Branch)
	return applied, err
}

// pick adds an item's commits to what g has checked out, or leaves that as it was.
func (s *Set) pick(g git, item *fleet.SweepItem) (conflicts []string, err error) {
	own, exists, err := s.spanOf(item.Branch)
	if err != nil {
		return nil, err
	} else if !exists {
		return nil, errors.New(goneReason(item))
	} else if own.tip == own.from {
		return nil, errors.New("its branch no longer holds a change")
	}
	commits, err := s.pickable(item, own)
	if err != nil {
		return nil, err
	}
	_, failure := g.run("cherry-pick", "--keep-redundant-commits", commits)
	if failure == nil {
		return nil, nil
	}
	conflicts, _ = g.paths("diff", "-z", "--name-only", "--diff-filter=U") // with none, the failure says why
	_, _ = g.run("cherry-pick", "--abort")                                 // it may not have begun
	if len(conflicts) == 0 {
		return nil, failure
	}
	return conflicts, nil
}

package sweep

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/worktree"
	"fleettop/internal/paths"
)

func (v View) trees() *worktree.Set {
	return worktree.NewSet(*v.Plan.Repo, v.ID, v.Folder.WorktreesPath())
}

// Find returns the indexes of the items with these names. A path may be spelt in any way, and #3 is the third item.
func (v View) Find(names []string) (indexes []int, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	byName := map[string][]int{}
	byPath := map[string][]int{}
	for i, item := range v.Plan.Items {
		byName[item] = append(byName[item], i)
		byPath[paths.Resolve(v.Plan.Dir, item)] = append(byPath[paths.Resolve(v.Plan.Dir, item)], i)
	}
	for _, name := range names {
		typed, _ := filepath.Abs(name)
		number, _ := strconv.Atoi(strings.TrimPrefix(name, "#"))
		var numbered []int
		if strings.HasPrefix(name, "#") && number >= 1 && number <= len(v.Plan.Items) {
			numbered = []int{number - 1}
		}
		candidates := [][]int{byName[name], numbered, byPath[paths.Resolve(v.Plan.Dir, name)], byPath[typed]}
		at := slices.IndexFunc(candidates, func(found []int) bool { return len(found) > 0 })
		if at < 0 {
			return nil, fmt.Errorf("sweep %s has no item %q; `fleettop sweep report %[1]s` lists them", v.ID, name)
		}
		indexes = append(indexes, candidates[at]...)
	}
	slices.Sort(indexes)
	return slices.Compact(indexes), nil
}

// Work reads an item's whole answer, what verify printed, and its diff.
func (v View) Work(ctx context.Context, index int) (work fleet.ItemWork, err error) {
	if index < 0 || index >= len(v.Plan.Items) {
		return work, fmt.Errorf("sweep %s has no item %d", v.ID, index+1)
	}
	job := &v.Jobs[index]
	plan := v.Plan.Overridden(job.Override)
	main := plan.Workers[plan.MainStep()]
	work.Override = fleet.Override{Prompt: main.Prompt, Verify: plan.Spec.Verify, Model: main.Model}
	if session := job.Session().ID; session != "" {
		work.Commands = v.Commands(session)
	}
	if job.Status.Answered() {
		result, err := v.Result(job)
		if err != nil {
			return work, err
		}
		work.Answer = journal.Readable(result)
		if work.Verified, err = v.Verified(job); err != nil {
			return work, err
		}
	}
	if last, err := v.LastAnswer(job); err == nil && last != nil {
		work.Answer = journal.Readable(last)
	}
	if err = ctx.Err(); err == nil && v.Plan.Repo != nil {
		item := v.Item(index)
		work.Diff, work.Remark, err = v.trees().Diff(&item)
	}
	return work, err
}

// CheckEnded refuses indexes of which one is no item that has ended.
func (v View) CheckEnded(items []int) error {
	for _, index := range items {
		if index < 0 || index >= len(v.Plan.Items) {
			return fmt.Errorf("sweep %s has no item %d", v.ID, index+1)
		}
		if job := &v.Jobs[index]; !job.Ended() {
			return fmt.Errorf("%s is still %s", v.Plan.Items[index], job.Status)
		}
	}
	return nil
}

// ToApply returns the changes that were accepted and, unless only those are wanted, the successful
// ones with no verdict.
func (v View) ToApply(onlyAccepted bool) ([]fleet.SweepItem, error) {
	if v.Plan.Repo == nil {
		return nil, errors.New("its workers did not edit, so there is nothing to apply")
	}
	items := slices.DeleteFunc(v.Sweep().Items, func(item fleet.SweepItem) bool { return !item.Applies(onlyAccepted) })
	switch {
	case len(items) > 0:
		return items, nil
	case onlyAccepted:
		return nil, errors.New("no change has been accepted, so there is nothing to apply")
	}
	return nil, errors.New("no item has succeeded with a change that is not rejected, so there is nothing to apply")
}

// Apply gathers the changes of some items onto one new branch.
func (v View) Apply(ctx context.Context, items []fleet.SweepItem) (fleet.Applied, error) {
	return v.trees().Apply(ctx, items)
}

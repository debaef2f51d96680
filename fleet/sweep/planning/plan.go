// Package planning turns a spec into a plan: it finds the items, and checks all that can be known before spending.
package planning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/confine"
	"fleettop/fleet/sweep/itemlist"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worktree"
	"fleettop/internal/humanize"
	"fleettop/internal/paths"
)

// manyWorkers is a wave that takes about 3 GB.
const manyWorkers = 100

// Defaults is where sweeps run, unless their spec says otherwise.
type Defaults struct {
	Dir    string
	Root   string // the Claude folder
	Claude string // empty for the one on PATH
	Store  sweep.Store
}

// Plan checks a spec, reads its files and finds its items. It spends nothing.
func (defaults Defaults) Plan(ctx context.Context, s spec.Spec) (spec.Plan, error) {
	if err := s.Validate(); err != nil {
		return spec.Plan{}, err
	}
	plan := spec.Plan{Spec: s, Dir: paths.Resolve(defaults.Dir, s.Dir), Root: defaults.Root}
	if !paths.IsDir(plan.Dir) {
		return spec.Plan{}, spec.Errorf("dir", "%s is not a folder", plan.Dir)
	}
	if err := checkReport(plan); err != nil {
		return spec.Plan{}, err
	}
	plan.Spec.Stdin = nil
	if err := confine.CheckTrust(plan); err != nil {
		return spec.Plan{}, err
	}
	chain, err := readPrompts(s, plan.Dir)
	if err != nil {
		return spec.Plan{}, err
	}
	if slices.ContainsFunc(chain, func(step spec.Step) bool { return step.Preset == spec.Edit }) {
		if plan.Repo, err = worktree.Find(plan.Dir); err != nil {
			return spec.Plan{}, spec.Errorf("preset", "%w", err)
		}
	}
	if !plan.NeedsItems() {
		templates := s.Setup + "\n" + s.Verify
		for _, step := range chain {
			templates += "\n" + step.Prompt
		}
		list, field, err := findItems(ctx, s, plan.Dir, templates)
		if err == nil {
			err = SetItems(&plan, list)
		}
		if err != nil {
			return spec.Plan{}, spec.Errorf(field, "%w", err)
		}
	}
	if err := s.CheckPlaceholders(plan.Columns); err != nil {
		return spec.Plan{}, err
	}
	if plan.Claude, err = sweep.FindClaude(defaults.Dir, cmp.Or(s.Claude, defaults.Claude, "claude")); err != nil {
		return spec.Plan{}, err
	}
	for i, step := range chain {
		if err := addWorker(ctx, &plan, step); err != nil {
			return spec.Plan{}, s.InStep(i, err)
		}
	}
	var worktrees string
	if plan.Repo != nil {
		worktrees = defaults.Store.NewFolder().WorktreesPath()
	}
	if err := confine.CheckSandbox(plan, worktrees); err != nil {
		return spec.Plan{}, err
	}
	if plan.Sum, err = summedFields(plan); err != nil {
		return spec.Plan{}, err
	}
	plan.Name = cmp.Or(s.Name, spec.Headline(plan.Workers[0].Prompt))
	if workers := min(s.Wave, len(plan.Items)); workers > manyWorkers {
		warn(&plan, fmt.Sprintf("%d workers at once need several GB of memory, and may meet a rate limit", workers))
	}
	if s.Budget == 0 {
		warn(&plan, "there is no budget, so nothing limits what the sweep spends")
	}
	return plan, nil
}

// readPrompts returns the steps with the text of their prompt files.
func readPrompts(s spec.Spec, dir string) ([]spec.Step, error) {
	chain := s.Chain()
	for i, step := range chain {
		if step.PromptFile == "" {
			continue
		}
		text, err := readText(paths.Resolve(dir, step.PromptFile))
		if err != nil {
			return nil, s.InStep(i, spec.Errorf("prompt-file", "%w", err))
		}
		chain[i].Prompt = strings.TrimSpace(text)
	}
	return chain, nil
}

func warn(plan *spec.Plan, warning string) {
	if !slices.Contains(plan.Warnings, warning) {
		plan.Warnings = append(slices.Clip(plan.Warnings), warning)
	}
}

func checkReport(plan spec.Plan) error {
	if plan.Spec.Report == "" {
		return nil
	}
	path := paths.Resolve(plan.Dir, plan.Spec.Report)
	if _, err := os.Lstat(path); err == nil {
		return spec.Errorf("report",
			"%s exists, and a sweep never overwrites a file; name another, or move it away", path)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return spec.Errorf("report", "%w", err)
	}
	return nil
}

// SetItems gives a plan its items, once they are checked.
func SetItems(plan *spec.Plan, list itemlist.List) error {
	if list.Warning != "" {
		warn(plan, list.Warning)
	}
	if plan.Repo != nil {
		typed := list.Items
		var err error
		if list.Items, err = inWorktree(plan, typed); err != nil {
			return err
		}
		for i, row := range list.Rows {
			row[slices.Index(row, typed[i])] = list.Items[i]
		}
	}
	list, repeated, err := distinct(list)
	if len(repeated) > 0 {
		warn(plan, fmt.Sprintf("%s given more than once will run once, such as %q",
			humanize.Plural(len(repeated), "item"), repeated[0]))
	}
	plan.Items = list.Items
	plan.Columns = list.Columns
	plan.Rows = list.Rows
	planReads(plan)
	return err
}

// inWorktree makes the items that are paths of the repository name a worktree's copy, and
// refuses those of which it would have none.
func inWorktree(plan *spec.Plan, items []string) ([]string, error) {
	tracked, err := worktree.Tracked(plan.Repo)
	if err != nil {
		return nil, err
	}
	submodules, err := worktree.Submodules(plan.Repo)
	if err != nil {
		return nil, err
	}
	if len(submodules) > 0 && !strings.Contains(plan.Spec.Setup, "submodule") {
		warn(plan, "submodules are empty in a worktree; if workers or verify need them, "+
			"add git submodule update --init to setup")
	}
	dir := filepath.Join(plan.Repo.Top, plan.Repo.Prefix)
	items = slices.Clone(items)
	for i, item := range items {
		path := paths.Resolve(dir, item)
		if rest, ok := paths.Below(path, plan.Dir); ok { // Dir may be reached through a link, which git has resolved
			path = filepath.Join(dir, rest)
		}
		inside, _ := paths.Below(path, plan.Repo.Top)
		if _, err := os.Lstat(path); err != nil || inside == "" {
			continue
		}
		if slices.ContainsFunc(submodules, func(submodule string) bool { return paths.Within(inside, submodule) }) {
			return nil, fmt.Errorf("%s belongs to a submodule, whose changes no branch here could hold; "+
				"leave it out, and sweep it from its own folder", item)
		}
		if !tracked[inside] {
			return nil, fmt.Errorf(
				"%s is not committed, so its worker's worktree would lack it; commit it, or leave it out", item)
		}
		if filepath.IsAbs(item) {
			if items[i], err = filepath.Rel(dir, filepath.Join(plan.Repo.Top, inside)); err != nil {
				return nil, err
			}
		}
	}
	return items, nil
}

// planReads says in the plan what the items open beyond its folder.
func planReads(plan *spec.Plan) {
	var closed []string
	for _, item := range plan.Items {
		if spellings, tooWide := confine.Outside(plan.Dir, item); tooWide {
			closed = append(closed, item)
		} else if len(spellings) > 0 {
			plan.Reads = append(plan.Reads, spellings[len(spellings)-1])
		}
	}
	if len(closed) > 0 {
		warn(plan, fmt.Sprintf("workers may not read these items as folders, which hold far more than an item: %s",
			humanize.Some(closed)))
	}
}

package confine

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/fleet/sweep/worktree"
	"fleettop/internal/paths"
	"fleettop/internal/safetext"
	claudefs "fleettop/sessionfs/claude"
)

// writable returns each spelling of the paths where the plan lets commands write. tree is their worktree, if they
// have one.
func writable(plan spec.Plan, tree string) (spellings []string) {
	scratch := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CODE_TMPDIR"), os.TempDir()), fmt.Sprint("claude-", os.Getuid()))
	for _, path := range append([]string{cmp.Or(tree, plan.Dir), scratch},
		resolveAll(plan.Dir, plan.Spec.AllowWrite)...) {
		spellings = append(spellings, filepath.Join(paths.Real(filepath.Dir(path)), filepath.Base(path)),
			paths.Real(path))
	}
	return spellings
}

func resolveAll(dir string, typed []string) (resolved []string) {
	for _, path := range typed {
		resolved = append(resolved, paths.Resolve(dir, path))
	}
	return resolved
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return paths.Inside(path, paths.Real(folder)) })
}

func holdsAny(folder string, inner []string) bool {
	return slices.ContainsFunc(inner, func(path string) bool { return paths.Inside(path, folder) })
}

// CheckSandbox refuses settings that open a folder around one that commands need. No sandbox can
// keep them from adding files there, since denying that folder would deny what is in it too.
func CheckSandbox(plan spec.Plan, tree string) error {
	if !slices.ContainsFunc(plan.Workers, func(w spec.Worker) bool { return w.Sandboxed }) {
		return nil
	}
	needed := writable(plan, tree)
	allowed := slices.Concat(needed, resolveAll(plan.Dir, plan.Spec.AllowCreate))
	for _, path := range claudefs.ReadGrants(plan.Root, plan.Dir).Writes {
		if opened := paths.Real(path); holdsAny(opened, needed) && !withinAny(opened, allowed) {
			return spec.Errorf("allow-create",
				"your Claude Code settings let commands write in %s. That holds a folder "+
					"which workers need, so the sandbox cannot keep them from adding files there. "+
					"Narrow that Edit rule, "+
					"additional directory or allowWrite, or accept it with --allow-create %s", path,
				safetext.ShellWord(path))
		}
	}
	return nil
}

// sandboxOf closes again what the user's settings open, since those add to any that a worker is given.
func sandboxOf(plan spec.Plan, tree string, opened []string) (*worker.Sandbox, error) {
	sandbox := &worker.Sandbox{Domains: plan.Spec.AllowDomains}
	for _, path := range resolveAll(plan.Dir, plan.Spec.AllowWrite) {
		sandbox.AllowWrite = append(sandbox.AllowWrite, paths.Real(path)) // the sandbox opens nothing through a link
	}
	if history, err := worktree.GitDir(plan.Dir); err != nil {
		return nil, fmt.Errorf("cannot keep workers' commands from the repository's history, since %w", err)
	} else if history != "" {
		sandbox.DenyWrite = append(sandbox.DenyWrite, history)
	}
	if tree != "" {
		sandbox.AllowWrite = append(sandbox.AllowWrite, tree)
		sandbox.DenyWrite = append(sandbox.DenyWrite, filepath.Join(tree, ".git"))
		opened = append(opened, plan.Repo.Top)
	}
	open := writable(plan, tree)
	for _, path := range opened {
		sandbox.DenyWrite = append(sandbox.DenyWrite, allBut(paths.Real(path), open)...)
	}
	slices.Sort(sandbox.DenyWrite)
	sandbox.DenyWrite = slices.Compact(sandbox.DenyWrite)
	return sandbox, nil
}

// allBut returns paths that cover all that exists under path, except the open ones. A denial outranks
// a permission, so a folder that holds an open path is covered by its other entries.
func allBut(path string, open []string) (closed []string) {
	const mostEntries = 500 // a folder of more is scratch space, and would overflow a command line
	_, missing := os.Stat(path)
	switch {
	case missing != nil, path == "/proc", path == "/dev", path == "/sys", withinAny(path, open):
		return nil
	case !holdsAny(path, open):
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // what cannot be listed is not the user's to write
	for _, entry := range entries[:min(len(entries), mostEntries)] {
		isSibling := filepath.Base(path) == sweep.WorktreesName // other items' worktrees come and go
		if (entry.IsDir() || entry.Type().IsRegular()) && !isSibling && !strings.ContainsAny(entry.Name(), "*?[") {
			closed = append(closed, allBut(filepath.Join(path, entry.Name()), open)...)
		}
	}
	return closed
}

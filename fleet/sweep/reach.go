package sweep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/fleet/sweep/worktree"
	"fleettop/internal/humanize"
	"fleettop/internal/paths"
	"fleettop/sessionfs"
)

// checkTrust refuses a folder whose own programs `claude -p` would run with no question.
func checkTrust(plan spec.Plan) error {
	programs := sessionfs.ProjectPrograms(plan.Root, plan.Dir)
	if len(programs) == 0 || plan.Spec.Trust || sessionfs.Trusted(worker.StateFile(plan.Root), plan.Dir) {
		return nil
	}
	return spec.Errorf("trust", "Claude Code has not been told to trust %s, and workers would run what it sets up: %s. "+
		"Read that, then start claude there and accept its question, or give --trust to `sweep run`", plan.Dir, humanize.Some(programs))
}

func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// outside returns each spelling of the path that an item names, if that exists and is not under dir.
// A folder such as / or the home is too wide to be meant: the item is more likely a web route.
func outside(dir, item string) (spellings []string, tooWide bool) {
	path := Resolve(dir, item)
	real, err := filepath.EvalSymlinks(path)
	if err != nil || paths.Within(real, realPath(dir)) {
		return nil, false
	}
	topLevel := filepath.Dir(real) == "/" || filepath.Dir(path) == "/"
	if isDir(real) && (topLevel || paths.Within(realPath(dir), real) || paths.Within(realPath(os.Getenv("HOME")), real)) {
		return nil, true
	}
	return slices.Compact([]string{path, real}), false
}

// planReads says in the plan what the items open beyond its folder.
func planReads(plan *spec.Plan) {
	var closed []string
	for _, item := range plan.Items {
		if spellings, tooWide := outside(plan.Dir, item); tooWide {
			closed = append(closed, item)
		} else if len(spellings) > 0 {
			plan.Reads = append(plan.Reads, spellings[len(spellings)-1])
		}
	}
	if len(closed) > 0 {
		warn(plan, fmt.Sprintf("workers may not read these items as folders, which hold far more than an item: %s", humanize.Some(closed)))
	}
}

// confine holds a worker to the plan. tree is its worktree, if it has one, and binary gives the fleettop that is its fence.
func confine(request *worker.Request, plan spec.Plan, tree string, binary func() (string, error)) error {
	grants := sessionfs.ReadGrants(plan.Root, plan.Dir)
	request.InWorktree, request.FencesReads = tree != "", grants.Reads
	if request.Sandboxed {
		request.Sandbox = sandboxOf(plan, tree, grants.Writes)
	}
	if tree == "" && !grants.Reads && !request.Grant.RunsCommands() {
		return nil
	}
	own := cmp.Or(tree, plan.Dir)
	fence, _ := json.Marshal(worker.Fence{ // strings always encode
		Worktree: tree, Commands: request.Commands, Readable: append([]string{own}, request.Outside...),
	})
	program, err := binary()
	request.Fence = shellLine([]string{program, "sweep", "fence", string(fence)})
	return err
}

// sandboxOf closes again what the user's settings open, since those add to any that a worker is given.
func sandboxOf(plan spec.Plan, tree string, opened []string) *worker.Sandbox {
	sandbox := &worker.Sandbox{Domains: plan.Spec.AllowDomains}
	for _, path := range plan.Spec.AllowWrite {
		sandbox.AllowWrite = append(sandbox.AllowWrite, Resolve(plan.Dir, path))
	}
	if history := worktree.GitDir(plan.Dir); history != "" {
		sandbox.DenyWrite = append(sandbox.DenyWrite, history)
	}
	if tree != "" {
		sandbox.AllowWrite = append(sandbox.AllowWrite, tree)
		sandbox.DenyWrite = append(sandbox.DenyWrite, filepath.Join(tree, ".git"))
		opened = append(opened, plan.Repo.Top)
	}
	scratch := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CODE_TMPDIR"), os.TempDir()), fmt.Sprint("claude-", os.Getuid()))
	var open []string
	for _, path := range append([]string{cmp.Or(tree, plan.Dir), scratch}, sandbox.AllowWrite...) {
		open = append(open, filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path)), realPath(path))
	}
	for _, path := range opened {
		sandbox.DenyWrite = append(sandbox.DenyWrite, allBut(realPath(path), open)...)
	}
	slices.Sort(sandbox.DenyWrite)
	sandbox.DenyWrite = slices.Compact(sandbox.DenyWrite)
	return sandbox
}

// allBut returns paths that cover all that exists under path, except the open ones. A denial outranks
// a permission, so a folder that holds an open path is covered by its other entries.
func allBut(path string, open []string) (closed []string) {
	const mostEntries = 500 // a folder of more is scratch space, and would overflow a command line
	_, missing := os.Stat(path)
	switch {
	case missing != nil, path == "/proc", path == "/dev", path == "/sys":
		return nil
	case slices.ContainsFunc(open, func(each string) bool { return paths.Within(path, each) }):
		return nil
	case !slices.ContainsFunc(open, func(each string) bool { return paths.Within(each, path) }):
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // what cannot be listed is not the user's to write
	for _, entry := range entries[:min(len(entries), mostEntries)] {
		isSibling := filepath.Base(path) == worktreesName // other items' worktrees come and go
		if (entry.IsDir() || entry.Type().IsRegular()) && !isSibling && !strings.ContainsAny(entry.Name(), "*?[") {
			closed = append(closed, allBut(filepath.Join(path, entry.Name()), open)...)
		}
	}
	return closed
}

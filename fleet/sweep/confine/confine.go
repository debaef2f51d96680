// Package confine decides what a worker may reach: the sandbox of its commands, and the fence around its edits.
package confine

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/humanize"
	"fleettop/internal/paths"
	"fleettop/internal/safetext"
	claudefs "fleettop/sessionfs/claude"
)

// CheckTrust refuses a folder whose own programs `claude -p` would run with no question.
func CheckTrust(plan spec.Plan) error {
	programs := claudefs.ProjectPrograms(plan.Root, plan.Dir)
	if len(programs) == 0 || plan.Spec.Trust || claudefs.Trusted(worker.StateFile(plan.Root), plan.Dir) {
		return nil
	}
	return spec.Errorf("trust",
		"Claude Code has not been told to trust %s, and workers would run what it sets up: %s. "+
			"Read that, then start claude there and accept its question, or give --trust to `sweep run`", plan.Dir,
		humanize.Some(programs))
}

// Outside returns each spelling of the path that an item names, if that exists and is not under dir.
// A folder such as / or the home is too wide to be meant: the item is more likely a web route.
func Outside(dir, item string) (spellings []string, tooWide bool) {
	path := paths.Resolve(dir, item)
	real, err := filepath.EvalSymlinks(path)
	if err != nil || paths.Inside(real, paths.Real(dir)) {
		return nil, false
	}
	topLevel := filepath.Dir(real) == "/" || filepath.Dir(path) == "/"
	if paths.IsDir(real) &&
		(topLevel || paths.Inside(paths.Real(dir), real) || paths.Inside(paths.Real(os.Getenv("HOME")), real)) {
		return nil, true
	}
	return slices.Compact([]string{path, real}), false
}

// Worker holds a worker to the plan. tree is its worktree, if it has one, and binary gives the fleettop that is
// its fence.
func Worker(request *worker.Request, plan spec.Plan, tree string, binary func() (string, error)) error {
	grants := claudefs.ReadGrants(plan.Root, plan.Dir)
	request.InWorktree = tree != ""
	request.FencesReads = grants.Reads
	if request.Sandboxed {
		if err := CheckSandbox(plan, tree); err != nil { // the settings may have changed since the plan
			return err
		}
		var err error
		if request.Sandbox, err = sandboxOf(plan, tree, grants.Writes); err != nil {
			return err
		}
	}
	if tree == "" && !grants.Reads && !request.Grant.RunsCommands() {
		return nil
	}
	own := cmp.Or(tree, plan.Dir)
	fence, _ := json.Marshal(worker.Fence{ // strings always encode
		Worktree: tree, Commands: request.Commands, Readable: append([]string{own}, request.Outside...),
	})
	program, err := binary()
	request.Fence = safetext.ShellLine([]string{program, "sweep", "fence", string(fence)})
	return err
}

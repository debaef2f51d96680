package usage

import (
	"maps"
	"path/filepath"
	"strings"

	"fleettop/fleet/history"
	"fleettop/fleet/sweep"
	"fleettop/internal/checkout"
	"fleettop/internal/paths"
)

// findWorktrees returns what the disk shows of some folders, where that is not known.
func (b Books) findWorktrees(folders []string, known history.Worktrees) history.Worktrees {
	found := history.Worktrees{}
	sweeps := paths.Real(string(b.opts.Sweeps()))
	for _, folder := range folders {
		top, isKnown := known.Of(folder)
		if below, inSweep := strings.CutPrefix(folder, sweeps+"/"); inSweep {
			if _, isFound := found.Of(folder); !isKnown && !isFound {
				id, _, _ := strings.Cut(below, "/")
				view := b.opts.Sweeps().Folder(id).View()
				if _, err := view.Refresh(); err == nil {
					maps.Copy(found, OfSweep(view))
				}
			}
			continue
		}
		if !filepath.IsAbs(folder) {
			continue
		}
		switch now, inGit := checkout.Of(folder); {
		case !inGit || known[now.Top] == now.Repository():
		case now.GitDir != "":
			found[now.Top] = now.Repository()
		case isKnown && top == now.Top: // it has become a repository of its own
			found[top] = top
		}
	}
	return found
}

// OfSweep has all that runs in a sweep's folder count toward the folder that the sweep is over.
func OfSweep(view sweep.View) history.Worktrees {
	return history.Worktrees{paths.Real(string(view.Folder)): paths.Real(view.Plan.Dir)}
}

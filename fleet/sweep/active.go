package sweep

import (
	"slices"

	"fleettop/internal/paths"
	"fleettop/internal/proc"
)

// Active returns the sweeps that have a runner or have lost it: those of a store, and those that
// were started with another state folder and whose workers use one of these Claude folders.
func Active(own Store, roots []string) []View {
	var views []View
	add := func(folder Folder, anyRoot bool) {
		view := folder.View()
		if slices.ContainsFunc(views, func(other View) bool { return other.ID == folder.ID() }) {
			return
		}
		if _, err := view.Refresh(); err != nil || view.Exited && !view.Abandoned {
			return
		}
		if anyRoot || slices.ContainsFunc(roots, func(root string) bool { return paths.Same(root, view.Plan.Root) }) {
			views = append(views, view)
		}
	}
	_, active := own.List()
	for _, id := range active {
		add(own.Folder(id), true)
	}
	processes, _ := proc.List() // without it, the workers are still stopped as print runs
	for _, process := range processes {
		args, _ := proc.Cmdline(process.PID)
		if len(args) == 5 && args[1] == "sweep" && args[2] == "runner" {
			add(Folder(args[3]), false)
		}
	}
	return views
}

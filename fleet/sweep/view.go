package sweep

import (
	"context"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
)

// View is a sweep as seen from outside its runner.
type View struct {
	*journal.Reader
	Folder Folder
}

// View returns a view that has read nothing yet.
func (f Folder) View() View { return View{journal.NewReader(f.JournalPath()), f} }

// Refresh catches up with the journal, notices a runner that has died, and reports whether
// anything changed.
func (v View) Refresh() (changed bool, err error) {
	for {
		grew, err := v.Update()
		changed = changed || grew
		if err != nil || v.Exited || v.Runs == 0 || v.Folder.hasRunner() {
			return changed, err
		}
		// It may have written its last words, or been replaced, since the read.
		if grew, err = v.Update(); err != nil {
			return changed, err
		} else if !grew {
			v.Abandon()
		}
		changed = true
	}
}

// Follow calls seen now and after each change, until it returns true or the runner is done.
func (v View) Follow(ctx context.Context, seen func() bool) error {
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	for first := true; ; first = false {
		changed, err := v.Refresh()
		if err != nil || ((changed || first) && seen()) || v.Exited {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
}

// Ref names the sweep.
func (f Folder) Ref() fleet.Ref {
	return fleet.Ref{Origin: fleet.Origin{Provider: fleet.Claude}, ID: f.ID()}
}

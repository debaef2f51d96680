package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"fleettop/fleet"
	"fleettop/internal/humanize"
)

func (v View) checkAtRest() error {
	if !v.Exited || v.Abandoned {
		return fmt.Errorf("sweep %s may have workers running; stop it first, with `fleettop sweep stop %[1]s`", v.ID)
	}
	return nil
}

// AskRemove says what removing the sweep deletes, and names the work that is nowhere else.
func (v View) AskRemove() (fleet.Plan, error) {
	if err := v.checkAtRest(); err != nil {
		return fleet.Plan{}, err
	}
	ask := fleet.Plan{Ask: true, Question: fmt.Sprintf("Delete sweep %s, %q?", v.ID, v.Plan.Name)}
	var lost []string
	if _, err := os.Stat(v.Report); err != nil || filepath.Dir(v.Report) == string(v.Folder) {
		lost = append(lost, "its results, which no report outside its folder holds")
	}
	if v.Plan.Repo != nil {
		branches, err := v.trees().Branches()
		if err != nil {
			return ask, err
		}
		work, err := v.trees().OnlyCopies(branches, v.Started)
		if err != nil {
			return ask, err
		}
		lost = append(lost, work...)
		ask.Notes = append(ask.Notes, fmt.Sprintf("That deletes its state and its items' branches (%d). "+
			"Its report and what apply gathered stay.", len(branches)))
	}
	ask.Terms = lost
	if len(lost) > 0 {
		ask.Notes = append(ask.Notes, humanize.Plural(len(lost), "piece")+" of work will be lost, being nowhere else:")
	}
	for _, work := range lost {
		ask.Notes = append(ask.Notes, "  "+work)
	}
	return ask, nil
}

// Remove deletes the sweep's folder and its items' branches.
func (v View) Remove(ctx context.Context) error {
	if err := v.checkAtRest(); err != nil {
		return err
	}
	lock, err := v.Folder.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Unlock()
	// A setup can leave folders that are read-only.
	_ = filepath.WalkDir(string(v.Folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	if v.Plan.Repo != nil {
		branches, err := v.trees().Branches()
		if err := errors.Join(err, v.trees().Remove(branches)); err != nil {
			return err
		}
	}
	_ = os.Remove(v.Folder.PipePath()) // only a killed runner leaves it
	return os.RemoveAll(string(v.Folder))
}

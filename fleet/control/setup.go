package control

import (
	"errors"
	"os"
	"slices"

	"fleettop/internal/atomicfile"
	"fleettop/internal/paths"
	"fleettop/internal/record"
	"fleettop/internal/xdg"
)

// Revision counts the changes to how the hook, the plugin and the guard work together. A fleettop
// leaves alone what one with a higher revision has installed or started.
const Revision = 3

// Setup is what the gate needs to know, since it runs in Claude Code's environment and not in fleettop's.
type Setup struct {
	Revision  int      `json:"revision"`
	ConfigDir string   `json:"config_dir"`
	CacheDir  string   `json:"cache_dir"`
	Roots     []string `json:"roots"` // where the user has agreed to the hook and the plugin
}

// Setup returns what the installer recorded; it is empty if nothing is installed.
func (s Store) Setup() Setup {
	setup, _ := record.Read[Setup](s.Path(setupFile))
	return setup
}

// Spelling returns a Claude folder's path as it was installed, so that no other spelling counts as a second folder.
func (s Setup) Spelling(root string) string {
	for _, installed := range s.Roots {
		if paths.Same(installed, root) {
			return installed
		}
	}
	return root
}

// NoteRoot records that a Claude folder has, or no longer has, the hook and the plugin. The caller holds the lock.
func (s Store) NoteRoot(dirs xdg.Dirs, root string, installed bool) error {
	old := s.Setup()
	setup := Setup{max(old.Revision, Revision), dirs.Config, dirs.Cache, slices.Clone(old.Roots)}
	same := old.Revision == setup.Revision && old.ConfigDir == setup.ConfigDir && old.CacheDir == setup.CacheDir
	switch listed := slices.Contains(old.Roots, root); {
	case installed && listed && same:
		return nil
	case installed && !listed:
		setup.Roots = append(setup.Roots, root)
	case !installed:
		setup.Roots = slices.DeleteFunc(setup.Roots, func(other string) bool { return other == root })
	}
	if len(setup.Roots) == 0 {
		return record.Remove(s.Path(setupFile))
	}
	return s.writeFreeingSpace(func() error { return record.Keep(s.Path(setupFile), setup) })
}

// CopyFrom copies the marks and budgets that another store has and this one lacks, so that they still
// hold when a Claude folder's hook is pointed here.
func (s Store) CopyFrom(other Store) error {
	return s.Locked(func() error {
		var faults []error
		for _, dir := range []string{MarksDir, budgetsDir, clearsDir} {
			for _, name := range record.Names(other.Path(dir)) {
				if data, err := os.ReadFile(other.Path(dir, name)); err == nil && !s.Has(dir+"/"+name) {
					faults = append(faults, atomicfile.Write(s.Path(dir, name), data, atomicfile.Private))
				}
			}
		}
		return errors.Join(append(faults, s.updateFlags())...)
	})
}

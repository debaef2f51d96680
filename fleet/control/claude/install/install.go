// Package install puts the hook and the plugin into a Claude folder, checks them, and takes them out again.
package install

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/detach"
	"fleettop/internal/record"
	"fleettop/internal/xdg"
	claudefs "fleettop/sessionfs/claude"
)

// ErrNotInstalled is why nothing obeys a mark or a limit yet.
var ErrNotInstalled = errors.New("the hook is not installed; run `fleettop hooks install`")

// Installer adds the hook and the plugin to Claude folders, and takes them out.
type Installer struct {
	control.Store
	dirs xdg.Dirs
}

// New returns the installer for these folders of fleettop's.
func New(dirs xdg.Dirs) Installer { return Installer{control.Open(dirs.State), dirs} }

// Dirs are the folders that it installs with.
func (i Installer) Dirs() xdg.Dirs { return i.dirs }

// Installation is what a Claude folder has of fleettop's.
type Installation struct {
	Consented bool // it has had something of fleettop's, perhaps out of date, and no uninstall since
	Hook      bool // its settings hold the right hooks, and the binary that they run exists
	Plugin    bool
}

// SettingsPath is the file that holds a Claude folder's hooks.
func SettingsPath(root string) string { return filepath.Join(root, "settings.json") }

// Status says what is installed in a Claude folder. Its error is that the settings cannot be edited.
func (i Installer) Status(root string) (Installation, error) {
	found, complete, err := i.readHooks(SettingsPath(root))
	setup := i.Setup()
	root = setup.Spelling(root)
	runnable := i.Has(control.BinaryFile)
	_, noPlugin := os.Stat(PluginPath(root))
	status := Installation{Consented: found || noPlugin == nil || slices.Contains(setup.Roots, root)}
	if setup.Revision > control.Revision { // what a later fleettop installed is not for this one to judge
		status.Hook = found && runnable
		status.Plugin = noPlugin == nil
	} else {
		status.Hook = complete && runnable
		status.Plugin = i.pluginInstalled(root)
	}
	return status, err
}

func (i Installer) byLaterFleettop(root string) bool {
	setup := i.Setup()
	return setup.Revision > control.Revision && slices.Contains(setup.Roots, root) && i.Has(control.BinaryFile)
}

// Install adds the hook and the plugin to a Claude folder, or brings them up to date. Either works
// without the other, so each is installed even if the other cannot be.
func (i Installer) Install(root string) error {
	root = i.Setup().Spelling(root)
	if err := claudefs.CheckRoot(root); err != nil || i.byLaterFleettop(root) {
		return err
	}
	if other := installedStateDir(root); other != "" && other != i.dirs.State {
		if err := i.CopyFrom(control.Open(other)); err != nil {
			return err
		}
	}
	stale := i.prepare(root)
	if !i.Has(control.BinaryFile) {
		return stale
	}
	i.Fault("bring the state folder up to date", stale)
	return i.Locked(func() error {
		i.Fault("install the plugin", i.installPlugin(root)) // Status tells
		if err := i.installHooks(root); err != nil {
			return err
		}
		i.Fault("remove an older installation", i.removeOlder(root))
		return nil
	})
}

// Repair brings the state folder up to date for the Claude folders that have the hook, as after
// an upgrade. It writes nothing in those folders.
func (i Installer) Repair(roots []string) error {
	var faults []error
	for _, root := range roots {
		root = i.Setup().Spelling(root)
		_, complete, _ := i.readHooks(SettingsPath(root))
		if (complete || i.pluginInstalled(root)) && !i.byLaterFleettop(root) {
			faults = append(faults, i.prepare(root))
		}
	}
	return errors.Join(faults...)
}

// prepare gives the hook of a Claude folder all that it needs in the state folder.
func (i Installer) prepare(root string) error {
	return errors.Join(i.AdoptConfig(i.dirs.Config), i.Locked(func() error {
		if err := control.Unwritable(detach.Keep(i.Path(control.BinaryFile))); err != nil {
			return err
		}
		i.Fault("set disk space aside", i.KeepSpareSpace())
		return i.NoteRoot(i.dirs, root, true)
	}))
}

// removeOlder takes away what revision 1 ran, once no hook names it.
func (i Installer) removeOlder(root string) error {
	return errors.Join(removePlugin(root, olderPluginName), record.Remove(i.Path("fleettop")),
		record.Remove(i.Path("setup.json")))
}

// Uninstall takes the hook and the plugin out of a Claude folder. With the last folder, it also
// lets go of whatever is paused, halted or frozen.
func (i Installer) Uninstall(root string) error {
	root = i.Setup().Spelling(root)
	err := i.Locked(func() error {
		if err := i.uninstallHooks(root); err != nil {
			return err
		}
		return errors.Join(i.NoteRoot(i.dirs, root, false), i.removeOlder(root), removePlugin(root, pluginName))
	})
	if err != nil || len(i.Setup().Roots) > 0 {
		return err
	}
	lifted := i.Lift(func(mark control.Mark, _ control.Order) bool { return mark.Kind != fleet.MarkKill })
	return errors.Join(record.Remove(i.Path(control.BinaryFile)), i.DropSpareSpace(), lifted)
}

// Package local says what of this machine an engine works with: its Claude folders, fleettop's own
// folders, the settings of each session, and the installed Claude Code.
package local

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/sweep"
	"fleettop/internal/config"
	"fleettop/internal/paths"
	"fleettop/internal/xdg"
	claudefs "fleettop/sessionfs/claude"
)

// ControlDirs are the folders that the sessions obey. It looks each time, since another fleettop,
// with other folders, can install the hook while this one runs.
func (o Options) ControlDirs() xdg.Dirs {
	if o.Guard {
		return o.Dirs
	}
	return install.Locate(o.Dirs, o.Roots)
}

// Installer returns the store in those folders, with its installer.
func (o Options) Installer() install.Installer { return install.New(o.ControlDirs()) }

// InstallerWithOwnConfig lets `hooks install` choose the config whose rules hold, if this environment has one.
func (o Options) InstallerWithOwnConfig() install.Installer {
	dirs := o.ControlDirs()
	if _, err := os.Stat(config.Path(o.Dirs.Config)); err == nil && !o.ByAgent {
		dirs.Config = o.Dirs.Config
	}
	return install.New(dirs)
}

// ConfigPath is the config that is in force.
func (o Options) ConfigPath() string { return config.Path(o.ControlDirs().Config) }

// GuardSetup is what a guard for these Claude folders is started with.
func (o Options) GuardSetup(installer install.Installer) control.Setup {
	return control.Setup{ConfigDir: installer.Dirs().Config, CacheDir: installer.Dirs().Cache, Roots: o.Roots}
}

// CheckRoots says which of the Claude folders cannot be read, and why.
func (o Options) CheckRoots() []fleet.Root {
	roots := make([]fleet.Root, len(o.Roots))
	for i, path := range o.Roots {
		roots[i].Path = path
		if failure, ok := errors.AsType[*fs.PathError](claudefs.CheckRoot(path)); ok {
			roots[i].Error = failure.Err.Error()
			if failure.Path != path {
				roots[i].Error = failure.Path + ": " + failure.Err.Error()
			}
		}
	}
	return roots
}

// Watches reports whether a path is one of the Claude folders, in any spelling.
func (o Options) Watches(root string) bool {
	return slices.ContainsFunc(o.Roots, func(own string) bool { return paths.Same(own, root) })
}

// Sweeps returns the store of sweeps.
func (o Options) Sweeps() sweep.Store { return sweep.NewStore(o.Dirs.State) }

// OtherConfig warns of a config in this environment that is not the one in force.
func OtherConfig(own, inForce xdg.Dirs) []fleet.Problem {
	if own.Config == inForce.Config {
		return nil
	}
	ignored, _ := config.Load(own.Config)
	if len(ignored.Rules) == 0 || paths.Same(config.Path(own.Config), config.Path(inForce.Config)) {
		return nil
	}
	return []fleet.Problem{{
		What: "the rules in " + config.Path(own.Config) + " are not in force, since the hook reads " +
			config.Path(inForce.Config),
		Fix: "move them there, or run `fleettop hooks install` to use this file in its place",
	}}
}

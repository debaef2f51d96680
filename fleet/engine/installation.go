package engine

import (
	"os"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/internal/config"
	"fleettop/internal/xdg"
)

// Installer returns the store and the folders that the sessions obey. It looks each time, since
// another fleettop, with other folders, can install the hook while this one runs.
func (e *Engine) Installer() install.Installer { return install.New(controlDirs(e.opts)) }

func controlDirs(opts Options) xdg.Dirs {
	if opts.Guard {
		return opts.Dirs
	}
	return install.Locate(opts.Dirs, opts.Roots)
}

// installerWithOwnConfig lets `hooks install` choose the config whose rules hold, if this environment has one.
func (e *Engine) installerWithOwnConfig() install.Installer {
	dirs := controlDirs(e.opts)
	if _, err := os.Stat(config.Path(e.opts.Dirs.Config)); err == nil && !e.opts.ByAgent {
		dirs.Config = e.opts.Dirs.Config
	}
	return install.New(dirs)
}

func (e *Engine) configPath() string { return config.Path(controlDirs(e.opts).Config) }

func (e *Engine) guardSetup(installer install.Installer) control.Setup {
	return guardSetup(installer, e.opts.Roots)
}

func guardSetup(installer install.Installer, roots []string) control.Setup {
	return control.Setup{ConfigDir: installer.Dirs().Config, CacheDir: installer.Dirs().Cache, Roots: roots}
}

// otherConfig warns of a config in this environment that is not the one in force.
func otherConfig(own, inForce xdg.Dirs) []fleet.Problem {
	if own.Config == inForce.Config {
		return nil
	}
	ignored, _ := config.Load(own.Config)
	mine, _ := os.Stat(config.Path(own.Config))
	theirs, _ := os.Stat(config.Path(inForce.Config))
	if len(ignored.Rules) == 0 || os.SameFile(mine, theirs) {
		return nil
	}
	return []fleet.Problem{{
		What: "the rules in " + config.Path(own.Config) + " are not in force, since the hook reads " + config.Path(inForce.Config),
		Fix:  "move them there, or run `fleettop hooks install` to use this file in its place",
	}}
}

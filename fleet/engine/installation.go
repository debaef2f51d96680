package engine

import (
	"os"

	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/fleet/engine/local"
	"fleettop/internal/config"
)

// Installer returns the store and the folders that the sessions obey. It looks each time, since
// another fleettop, with other folders, can install the hook while this one runs.
func (e *Engine) Installer() install.Installer { return install.New(local.ControlDirs(e.opts)) }

// installerWithOwnConfig lets `hooks install` choose the config whose rules hold, if this environment has one.
func (e *Engine) installerWithOwnConfig() install.Installer {
	dirs := local.ControlDirs(e.opts)
	if _, err := os.Stat(config.Path(e.opts.Dirs.Config)); err == nil && !e.opts.ByAgent {
		dirs.Config = e.opts.Dirs.Config
	}
	return install.New(dirs)
}

func (e *Engine) configPath() string { return config.Path(local.ControlDirs(e.opts).Config) }

func (e *Engine) guardSetup(installer install.Installer) control.Setup {
	return local.GuardSetup(installer, e.opts.Roots)
}

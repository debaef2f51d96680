package local

import (
	"os"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude/install"
	"fleettop/internal/config"
	"fleettop/internal/xdg"
)

func ControlDirs(opts Options) xdg.Dirs {
	if opts.Guard {
		return opts.Dirs
	}
	return install.Locate(opts.Dirs, opts.Roots)
}

func GuardSetup(installer install.Installer, roots []string) control.Setup {
	return control.Setup{ConfigDir: installer.Dirs().Config, CacheDir: installer.Dirs().Cache, Roots: roots}
}

// OtherConfig warns of a config in this environment that is not the one in force.
func OtherConfig(own, inForce xdg.Dirs) []fleet.Problem {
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

// Package app is what every command shares: the global flags, loading the fleet, asking and acting.
package app

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/charmbracelet/x/term"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/remote/serve"
	"fleettop/internal/paths"
	"fleettop/internal/xdg"
)

// App holds the flags that every command shares.
type App struct {
	ClaudeDirs []string
	ReadOnly   bool
	Yes        bool
	Hosts      []string
	NoHosts    bool

	Args   []string      // the whole command line, for a host to run
	Caller *serve.Caller // set when this runs on a host, for a fleettop elsewhere
	Since  time.Time     // if a command sets it, all that was written since then is read too

	opened     Fleet
	givenUp    []fleet.Host
	hostsFault error // in the config
}

// Options turns the shared flags and the environment into an engine's options.
func (a *App) Options() (local.Options, error) {
	dirs, err := xdg.Find()
	if err != nil {
		return local.Options{}, err
	}
	given := a.ClaudeDirs
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); len(given) == 0 && dir != "" {
		given = []string{dir}
	} else if len(given) == 0 {
		given = []string{filepath.Join(os.Getenv("HOME"), ".claude")}
	}
	opts := local.Options{Dirs: dirs, ReadOnly: a.ReadOnly, Since: a.Since, ByAgent: claude.ByAgent(os.Environ())}
	if c := a.Caller; c != nil {
		given = c.Roots
		opts.HostName = c.Host
		opts.ReadOnly = opts.ReadOnly || c.ReadOnly
		opts.ByAgent = opts.ByAgent || c.ByAgent
	}
	for _, dir := range given {
		root, err := filepath.Abs(dir)
		if err != nil {
			return local.Options{}, err
		}
		// A folder that is read twice has some responses counted twice.
		if !slices.ContainsFunc(opts.Roots, func(other string) bool { return paths.Same(other, root) }) {
			opts.Roots = append(opts.Roots, root)
		}
	}
	return opts, nil
}

// HostName is what the fleettop for which this one runs calls the machine. It is empty if there is none.
func (a *App) HostName() string {
	if a.Caller == nil {
		return ""
	}
	return a.Caller.Host
}

// IsTerminal reports whether a file is one.
func IsTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }

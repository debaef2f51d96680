package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/lists"
	"fleettop/internal/settingsfile"
	claudefs "fleettop/sessionfs/claude"
)

// SettableCap is a cap that SetCap can write.
type SettableCap struct {
	Name, Variable string
	Counts         bool // its value is a whole number
}

// SettableCaps lists what SetCap can write.
func SettableCaps() []SettableCap {
	return []SettableCap{
		{"concurrency", claudefs.ConcurrencyVariable, true},
		{"depth", claudefs.DepthVariable, true},
		{"model", claudefs.ModelVariable, false},
	}
}

// CapUnset is the value that takes a cap out of the local settings again.
const CapUnset = "default"

// Check says what is wrong with a value for the cap.
func (c SettableCap) Check(value string) error {
	if count, err := strconv.Atoi(value); c.Counts && value != CapUnset && (err != nil || count < 1 || strconv.Itoa(count) != value) {
		return fmt.Errorf("%s takes a whole number from 1, or %s to take the setting out, not %q", c.Name, CapUnset, value)
	}
	if value == "" || strings.ContainsAny(value, " \t\n") {
		return fmt.Errorf("%s takes a name such as haiku or sonnet, or %s to take the setting out, not %q", c.Name, CapUnset, value)
	}
	return nil
}

// ClaudeVersion asks the installed Claude Code for its version.
func (e *Engine) ClaudeVersion(ctx context.Context) (path, version string, err error) {
	if path, err = exec.LookPath(cmp.Or(e.opts.Claude, "claude")); err != nil {
		return "", "", errors.New("no `claude` is on PATH")
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, path, "--version")
	command.WaitDelay = time.Second
	out, err := command.Output()
	version, _, _ = strings.Cut(strings.TrimSpace(string(out)), " ")
	if err != nil || claudefs.ParseVersion(version) == 0 {
		return path, "", fmt.Errorf("`%s --version` gave no version (%w)", path, cmp.Or(err, errors.New("it printed "+strconv.Quote(version))))
	}
	return path, version, nil
}

// CapsIn returns the caps that a new session in dir would have, leaving aside its environment.
func (e *Engine) CapsIn(ctx context.Context, dir string) fleet.Caps {
	_, version, _ := e.ClaudeVersion(ctx) // without one, the latest version's defaults stand
	return claudefs.CapsFor(version, new(layerCache).get(e.opts.Roots[0], dir, nil).layers)
}

// SetCap writes a cap into the local settings of the project in dir. It returns what it did,
// followed by each reason why that may have no effect.
func (e *Engine) SetCap(ctx context.Context, dir string, c SettableCap, value string) ([]string, error) {
	if e.opts.ReadOnly {
		return nil, ErrReadOnly
	}
	path := claudefs.LocalSettingsPath(dir)
	_, missing := os.Stat(filepath.Dir(path))
	did, err := "", c.Check(value)
	switch {
	case err != nil:
	case value == CapUnset:
		did, err = fmt.Sprintf("Took %s out of %s.", c.Variable, path), settingsfile.UnsetEnv(path, c.Variable)
	default:
		did, err = fmt.Sprintf("Set %s to %s in %s.", c.Variable, value, path), settingsfile.SetEnv(path, c.Variable, value)
		if missing != nil {
			did += " That folder is new: a running 2.1.358 picks it up, but older versions such as 2.1.219 need a restart."
		} else {
			did += " Running sessions there pick it up."
		}
	}
	if err != nil {
		return nil, err
	}
	e.Installer().Record(fleet.LogEntry{At: time.Now(), By: "cli", Action: "set-cap", Target: c.Name, Outcome: did})
	if value == CapUnset {
		return []string{did}, nil
	}
	return append([]string{did}, e.capCaveats(ctx, dir, c)...), nil
}

func (e *Engine) capCaveats(ctx context.Context, dir string, c SettableCap) []string {
	var caveats, versions []string
	if _, version, err := e.ClaudeVersion(ctx); err == nil {
		versions = append(versions, version)
	}
	path := claudefs.LocalSettingsPath(dir)
	for _, session := range e.Snapshot().Sessions {
		// With no Claude Code to ask, the project's latest session tells the version.
		if !session.Live() && len(versions) > 0 || claudefs.LocalSettingsPath(session.Cwd) != path {
			continue
		}
		versions = lists.AddNew(versions, session.Version)
		if source := session.Caps.Concurrency.Source; c.Variable == claudefs.ConcurrencyVariable && session.Live() && source == "ultracode" {
			caveats = append(caveats, fmt.Sprintf("Session %s ignores it while ultracode is on.", fleet.ShortID(session.ID)))
		}
	}
	for _, version := range versions {
		if !claudefs.ReadsVariable(version, c.Variable) {
			caveats = append(caveats, fmt.Sprintf("Claude Code %s ignores it: the variable is read from 2.1.217 on.", version))
		}
	}
	layers := claudefs.ReadSettings(e.opts.Roots[0], dir, nil)
	if i := slices.IndexFunc(layers, func(l claudefs.Settings) bool { return l.Env[c.Variable] != "" }); i >= 0 && layers[i].Path != path {
		caveats = append(caveats, fmt.Sprintf("The %s in %s set it too, and win.", layers[i].Name, layers[i].Path))
	}
	if !c.Counts && !claudefs.CapsFor("", new(layerCache).get(e.opts.Roots[0], dir, nil).layers).AgentModel.Forced {
		caveats = append(caveats, "It is only a default: a spawn that names a model keeps it, unless "+claudefs.ModelForceVariable+" is 1.")
	}
	return caveats
}

package action

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/lists"
	"fleettop/internal/paths"
	"fleettop/internal/settingsfile"
	claudefs "fleettop/sessionfs/claude"
)

// SettableCap is a cap that an action can set.
type SettableCap struct {
	Name, Variable string
	Counts         bool // its value is a whole number
}

// SettableCaps lists what an action can set.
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
	count, err := strconv.Atoi(value)
	if c.Counts && value != CapUnset && (err != nil || count < 1 || strconv.Itoa(count) != value) {
		return fmt.Errorf("%s takes a whole number from 1, or %s to take the setting out, not %q",
			c.Name, CapUnset, value)
	}
	if value == "" || strings.ContainsAny(value, " \t\n") {
		return fmt.Errorf("%s takes a name such as haiku or sonnet, or %s to take the setting out, not %q",
			c.Name, CapUnset, value)
	}
	return nil
}

// capStep writes a cap into the local settings of a project. Its hint is each reason why that may have no effect.
func (p planner) capStep() (step, error) {
	setting := p.action.Cap
	at := slices.IndexFunc(SettableCaps(), func(c SettableCap) bool { return c.Name == setting.Name })
	if at < 0 {
		return step{}, fleet.Invalid.With(fmt.Sprintf("no cap is called %q", setting.Name))
	}
	c := SettableCaps()[at]
	dir, err := filepath.Abs(p.opts.WorkDir)
	if err != nil {
		return step{}, err
	}
	path := claudefs.LocalSettingsPath(dir)
	unset := func(context.Context) (fleet.Outcome, error) {
		if err := settingsfile.UnsetEnv(path, c.Variable); err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{Message: fmt.Sprintf("Took %s out of %s.", c.Variable, path)}, nil
	}
	set := func(ctx context.Context) (fleet.Outcome, error) {
		effect := "Running sessions there pick it up."
		if !paths.IsDir(filepath.Dir(path)) {
			effect = "That folder is new: a running 2.1.358 picks it up, " +
				"but older versions such as 2.1.219 need a restart."
		}
		if err := settingsfile.SetEnv(path, c.Variable, setting.Value); err != nil {
			return fleet.Outcome{}, err
		}
		return fleet.Outcome{
			Message: fmt.Sprintf("Set %s to %s in %s. %s", c.Variable, setting.Value, path, effect),
			Hint:    strings.Join(p.capCaveats(ctx, dir, c), "\n"),
		}, nil
	}
	s := step{target: fleet.Ref{ID: c.Name}, take: set}
	if setting.Value == CapUnset {
		s.take = unset
	}
	return s, c.Check(setting.Value)
}

func (p planner) capCaveats(ctx context.Context, dir string, c SettableCap) []string {
	var caveats, versions []string
	if _, version, err := p.opts.ClaudeVersion(ctx); err == nil {
		versions = append(versions, version)
	}
	path := claudefs.LocalSettingsPath(dir)
	for _, session := range p.snapshot.Sessions {
		// With no Claude Code to ask, the project's latest session tells the version.
		if !session.Live() && len(versions) > 0 || claudefs.LocalSettingsPath(session.Cwd) != path {
			continue
		}
		versions = lists.AddNew(versions, session.Version)
		source := session.Caps.Concurrency.Source
		if c.Variable == claudefs.ConcurrencyVariable && session.Live() && source == "ultracode" {
			caveats = append(caveats,
				fmt.Sprintf("Session %s ignores it while ultracode is on.", fleet.ShortID(session.ID)))
		}
	}
	for _, version := range versions {
		if !claudefs.ReadsVariable(version, c.Variable) {
			caveats = append(caveats,
				fmt.Sprintf("Claude Code %s ignores it: the variable is read from 2.1.217 on.", version))
		}
	}
	layers := claudefs.ReadSettings(p.opts.Roots[0], dir, nil)
	i := slices.IndexFunc(layers, func(l claudefs.Settings) bool { return l.Env[c.Variable] != "" })
	if i >= 0 && layers[i].Path != path {
		caveats = append(caveats, fmt.Sprintf("The %s in %s set it too, and win.", layers[i].Name, layers[i].Path))
	}
	if !c.Counts && !claudefs.CapsFor("", new(local.Settings).Layers(p.opts.Roots[0], dir, nil)).AgentModel.Forced {
		caveats = append(caveats,
			"It is only a default: a spawn that names a model keeps it, unless "+claudefs.ModelForceVariable+" is 1.")
	}
	return caveats
}

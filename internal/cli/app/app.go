// Package app is what every command shares: the global flags, loading the fleet, asking and acting.
package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/engine"
	"fleettop/fleet/engine/doctor"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/engine/usage"
	"fleettop/internal/paths"
	"fleettop/internal/safetext"
	"fleettop/internal/xdg"
)

// App holds the flags that every command shares.
type App struct {
	ClaudeDirs []string
	ReadOnly   bool
	Yes        bool
	Since      time.Time // if a command sets it, all that was written since then is read too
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

// Read returns an engine that has read scope, whether or not there is a Claude folder.
func (a *App) Read(ctx context.Context, scope local.Scope) (*engine.Engine, error) {
	opts, err := a.Options()
	if err != nil {
		return nil, err
	}
	opts.Scope = scope
	defer paceCollector()()
	e := engine.New(opts)
	_, err = e.Load(ctx)
	return e, err
}

// Load returns an engine that has read scope, or everything if one of refs is not in scope.
// It fails if no Claude folder can be read.
func (a *App) Load(ctx context.Context, scope local.Scope, refs ...fleet.Ref) (*engine.Engine, *fleet.Snapshot, error) {
	e, err := a.Read(ctx, scope)
	if err != nil {
		return nil, nil, err
	}
	snapshot := e.Snapshot()
	for _, ref := range refs {
		node, err := snapshot.Find(ref)
		isDay := strings.EqualFold(ref.ID, fleet.BudgetDay)
		// a scope gets only the live figures right
		ended := node.Session != nil && !node.Session.Live() && scope != local.LiveTrees
		if (ended || errors.Is(err, fleet.NotFound) && !isDay) && scope != local.Everything {
			return a.Load(ctx, local.Everything)
		}
	}
	if scope == local.Everything {
		_ = e.KeepHistory(ctx) // usage and doctor tell of a fault
	}
	return e, snapshot, checkRoots(snapshot.Roots)
}

// Usage answers a query. It fails if no Claude folder can be read, and the history has nothing of them.
func (a *App) Usage(ctx context.Context, query fleet.UsageQuery) (fleet.Usage, error) {
	opts, err := a.Options()
	if err != nil {
		return fleet.Usage{}, err
	}
	defer paceCollector()()
	report, err := usage.Open(opts).Read(ctx, query)
	if fault := checkRoots(opts.CheckRoots()); fault != nil && len(report.Rows) == 0 {
		return report, fault
	} else if fault != nil {
		report.Faults = append(report.Faults, fault.Error())
	}
	return report, err
}

// LoadWhole is load for a command that shows figures: a sweep's workers can be in any project.
func (a *App) LoadWhole(
	ctx context.Context, scope local.Scope, refs ...fleet.Ref,
) (*engine.Engine, *fleet.Snapshot, error) {
	e, snapshot, err := a.Load(ctx, scope, refs...)
	if err == nil && len(refs) > 0 && scope != local.Everything {
		if node, _ := snapshot.Find(refs[0]); node.Sweep != nil {
			return a.Load(ctx, local.Everything)
		}
	}
	return e, snapshot, err
}

// checkRoots fails if no Claude folder can be read, and warns of each that cannot if another can.
func checkRoots(roots []fleet.Root) error {
	var faults []error
	for _, root := range roots {
		if root.Error != "" {
			faults = append(faults,
				fmt.Errorf("cannot read the Claude folder %s: %s; %s", root.Path, root.Error, doctor.RootFix))
		}
	}
	if len(faults) == len(roots) {
		return errors.Join(faults...)
	}
	for _, fault := range faults {
		fmt.Fprintln(os.Stderr, "fleettop:", safetext.Line(fault.Error()))
	}
	return nil
}

// CompleteIDs completes the ids of live sessions with their agents and runs, and of sweeps.
func (a *App) CompleteIDs(
	cmd *cobra.Command, _ []string, prefix string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	if _, snapshot, err := a.Load(cmd.Context(), local.LiveTrees); err == nil {
		for node := range snapshot.Nodes() {
			id := node.ID()
			if strings.Contains(prefix, "/") {
				id = node.Ref().String()
			}
			if strings.HasPrefix(id, prefix) && (prefix != "" || node.Sweep != nil || node.Session.Live()) {
				ids = append(ids, cobra.CompletionWithDesc(safetext.Line(id), safetext.Line(node.Label())))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// IsTerminal reports whether a file is one.
func IsTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }

package action

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/control/claude/install"
	claudefs "fleettop/sessionfs/claude"
)

func consent(root string) []string {
	return []string{
		"For this, Claude Code has to ask fleettop before its agents act. So fleettop first adds a hook to " +
			install.SettingsPath(root) + ", and a small plugin beside it.",
		"They approve nothing by themselves. `fleettop hooks uninstall` removes both.",
	}
}

func (p planner) consentDetails(root string) []string {
	var events []string
	for _, hook := range p.installer.Hooks() {
		events = append(events, hook.Event)
	}
	return []string{
		"The hook runs a copy of fleettop at these events: " + strings.Join(events, ", ") + ".",
		"The plugin is " + install.PluginPath(root) + ".",
	}
}

// install makes sure that a Claude folder has the hook, and logs it if that is news.
func (p planner) install(root string) error {
	before, _ := p.installer.Status(root)
	err := p.installer.Install(root)
	if p.action.Kind == fleet.ActInstallHooks { // its own step logs it
		return err
	}
	p.action.Kind = fleet.ActInstallHooks
	if err != nil {
		p.record(root, fleet.Outcome{}, err)
	} else if !before.Consented {
		p.record(root, fleet.Outcome{Message: "installed the hook and the plugin"}, nil)
	}
	return err
}

// readableRoots are the Claude folders that exist or, if none does, all of them, for the error to name.
func (p planner) readableRoots() []string {
	roots := slices.DeleteFunc(slices.Clone(p.opts.Roots), func(path string) bool {
		return slices.ContainsFunc(p.snapshot.Roots, func(root fleet.Root) bool {
			return root.Path == path && root.Error != ""
		})
	})
	if len(roots) == 0 {
		return p.opts.Roots
	}
	return roots
}

// barredByAdministrator says why no session of a Claude folder will run the hook, even one that is yet to start.
func barredByAdministrator(root string) error {
	cause := claude.HooksOffBySettings(claudefs.ReadManaged(root))
	if cause == "" {
		return nil
	}
	return fleet.Unreachable.With("no session of " + root + " can be reached: " + cause +
		". Ask your administrator to allow users' hooks")
}

func (p planner) installSteps() ([]step, error) {
	var steps []step
	for _, root := range p.readableRoots() {
		if err := claudefs.CheckRoot(root); err != nil {
			return nil, fmt.Errorf("cannot install: %w; run Claude Code once, or name its folder with --claude-dir",
				err)
		}
		before, _ := p.installer.Status(root)
		steps = append(steps, step{
			target: fleet.Ref{ID: root}, question: "Install fleettop's hook and plugin?", roots: []string{root},
			take: func(ctx context.Context) (fleet.Outcome, error) {
				after, _ := p.installer.Status(root)
				if fault := p.installFaults[root]; fault != nil && after.Plugin {
					return fleet.Outcome{Message: "the plugin is installed in " + root + ", but the hook is not"}, fault
				} else if fault != nil {
					return fleet.Outcome{}, fault
				}
				if err := barredByAdministrator(root); err != nil {
					return fleet.Outcome{Message: "installed in " + root}, err
				}
				message := "installed in " + root + ". Running sessions get the hook within seconds, " +
					"and the plugin when they restart or on /reload-plugins"
				if !after.Plugin {
					message = fmt.Sprintf("the hook is installed in %s, but the plugin is not: %s cannot be written",
						root, install.PluginPath(root))
				} else if before == after {
					message = "already installed in " + root
				}
				return fleet.Outcome{Message: message}, p.applyLimits(ctx)
			},
		})
	}
	return steps, nil
}

func (p planner) uninstallSteps() []step {
	var steps []step
	for _, root := range p.opts.Roots {
		if status, err := p.installer.Status(root); err == nil && status == (install.Installation{}) &&
			!slices.Contains(p.installer.Setup().Roots, root) {
			steps = append(steps, step{target: fleet.Ref{ID: root}, take: says("nothing is installed in " + root)})
			continue
		}
		steps = append(steps, step{target: fleet.Ref{ID: root}, take: func(context.Context) (fleet.Outcome, error) {
			if err := p.installer.Uninstall(root); err != nil {
				return fleet.Outcome{}, err
			}
			return fleet.Outcome{
				Message: "removed the hook and the plugin from " + root +
					": kills, pauses, freezes, budgets and rules no longer hold there",
			}, nil
		}})
	}
	return steps
}

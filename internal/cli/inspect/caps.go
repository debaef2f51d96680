package inspect

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/action"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
	"fleettop/internal/humanize"
)

// CapsCommand is `fleettop caps`.
func CapsCommand(a *app.App) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "caps [ID]",
		Short: "Print the caps in force and where each comes from",
		Long: "Print the caps of one session or of every live one. With none live, " +
			"print those that a new session in this\n" +
			"folder would have.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			e, snapshot, err := a.Load(cmd.Context(), local.LiveProjects, fleet.ParseRefs(ids)...)
			if err != nil {
				return err
			}
			chosen, err := Choose(snapshot, ids, false)
			if err != nil {
				return err
			}
			if len(chosen) == 0 {
				dir, err := os.Getwd()
				if err != nil {
					return err
				}
				caps := e.Local.Options().CapsIn(cmd.Context(), dir)
				chosen = selection{{Session: &fleet.Session{Cwd: dir, Caps: caps}}}
			}
			if asJSON {
				return output.JSON(os.Stdout, newCapsReport(chosen), app.IsTerminal(os.Stdout))
			}
			return printCaps(chosen)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(capsSetCommand(a))
	return cmd
}

func newCapsReport(chosen selection) schema.CapsReport {
	report := schema.CapsReport{Schema: schema.Version}
	for _, node := range chosen {
		report.Sessions = append(report.Sessions, schema.SessionCaps{
			ID: schema.OrNull(node.Session.ID), Host: schema.OrNull(node.Session.Host),
			Cwd: node.Session.Cwd, Caps: schema.NewCaps(node.Session.Caps),
		})
	}
	return report
}

func printCaps(chosen selection) error {
	t := output.Table{Align: "lrrl"}
	row := func(name string, used int, limit fleet.Cap) {
		text := "no cap"
		if limit.Limit != nil {
			text = fmt.Sprintf("%.0f", *limit.Limit)
		}
		t.Add("  "+name, strconv.Itoa(used), text, limit.Source)
	}
	for i, node := range chosen {
		s := node.Session
		if i > 0 {
			t.Add("")
		}
		if s.ID == "" {
			t.Add("No session is live. A new one in " + s.Cwd + " would have:")
		} else {
			t.Add(fmt.Sprintf("%s · %s · %s · %s",
				s.Ref().Short(), output.Shorten(s.Title, nameWidth), s.Version, s.Status))
		}
		t.Add("  CAP", "USED", "LIMIT", "SOURCE")
		row("concurrency", s.Running, s.Caps.Concurrency)
		row("depth", s.Depth, s.Caps.Depth)
		row("per session", len(s.Agents), s.Caps.PerSession)
		if limit := s.Caps.BudgetUSD; limit.Limit != nil {
			t.Add("  budget", humanize.USD(s.Caps.BudgetUsed), humanize.USD(*limit.Limit), limit.Source)
		} else {
			t.Add("  budget", humanize.Spend(s.Tree), "no cap", limit.Source)
		}
		model := s.Caps.AgentModel
		if model.Forced {
			model.Source += ", forced"
		}
		t.Add("  agents' model", "", cmp.Or(model.Model, "inherited"), model.Source)
		for _, run := range s.Runs {
			row(output.Shorten(run.Name, nameWidth/2)+": concurrency", run.Running, run.Concurrency)
			row(output.Shorten(run.Name, nameWidth/2)+": in all", run.Spawned, run.Total)
		}
		if s.RefusedSpawns > 0 {
			t.Add("  refused spawns", strconv.Itoa(s.RefusedSpawns), "", "")
		}
		for _, fault := range s.Caps.Ignored {
			t.Add("  Left out until it is mended, since it cannot be read: " + fault)
		}
	}
	return t.Print(os.Stdout)
}

func capsSetCommand(a *app.App) *cobra.Command {
	var names []string
	for _, c := range action.SettableCaps() {
		names = append(names, c.Name)
	}
	return &cobra.Command{
		Use:   "set NAME VALUE",
		Short: "Write a cap into this project's local settings",
		Long: "Write " + strings.Join(names,
			", ") + " into .claude/settings.local.json at the top of this git repository, or in this\n" +
			"folder if it is not in one. The value " + action.CapUnset + " takes the setting out again.",
		Example:   "  fleettop caps set concurrency 8\n  fleettop caps set model haiku",
		Args:      cobra.ExactArgs(2),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			index := slices.Index(names, strings.ToLower(args[0]))
			if index < 0 {
				return app.WrongUsage(fmt.Sprintf("the caps that can be set are %s, not %q",
					strings.Join(names, ", "), args[0]))
			}
			chosen := action.SettableCaps()[index]
			if err := chosen.Check(args[1]); err != nil {
				return app.UsageError{Cause: err}
			}
			setting := fleet.CapSetting{Name: chosen.Name, Value: args[1]}
			return a.ActOnMachine(cmd, local.Everything, fleet.Action{Kind: fleet.ActSetCap, Cap: setting})
		},
	}
}

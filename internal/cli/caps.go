package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/internal/humanize"
)

func capsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "caps [ID]",
		Short: "Print the caps in force and where each comes from",
		Long: "Print the caps of one session or of every live one. With none live, print those that a new session in this\n" +
			"folder would have.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			e, snapshot, err := a.load(cmd.Context(), engine.LiveProjects, ids...)
			if err != nil {
				return err
			}
			chosen, err := choose(snapshot, ids, false)
			if err != nil {
				return err
			}
			if len(chosen) == 0 {
				dir, err := os.Getwd()
				if err != nil {
					return err
				}
				chosen = selection{{Session: &fleet.Session{Cwd: dir, Caps: e.CapsIn(cmd.Context(), dir)}}}
			}
			if asJSON {
				return writeJSON(os.Stdout, newCapsReport(chosen), isTerminal(os.Stdout))
			}
			return printCaps(chosen)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(capsSetCommand(a))
	return cmd
}

type capsReport struct {
	Schema   int           `json:"schema"`
	Sessions []sessionCaps `json:"sessions"`
}

type sessionCaps struct {
	ID   *string  `json:"id"`
	Cwd  string   `json:"cwd"`
	Caps capsJSON `json:"caps"`
}

func newCapsReport(chosen selection) capsReport {
	report := capsReport{Schema: schemaVersion}
	for _, node := range chosen {
		report.Sessions = append(report.Sessions, sessionCaps{orNull(node.Session.ID), node.Session.Cwd, newCapsJSON(node.Session.Caps)})
	}
	return report
}

func printCaps(chosen selection) error {
	t := table{align: "lrrl"}
	row := func(name string, used int, limit fleet.Cap) {
		text := "no cap"
		if limit.Limit != nil {
			text = fmt.Sprintf("%.0f", *limit.Limit)
		}
		t.add("  "+name, strconv.Itoa(used), text, limit.Source)
	}
	for i, node := range chosen {
		s := node.Session
		if i > 0 {
			t.add("")
		}
		if s.ID == "" {
			t.add("No session is live. A new one in " + s.Cwd + " would have:")
		} else {
			t.add(fmt.Sprintf("%s · %s · %s · %s", fleet.ShortID(s.ID), shorten(s.Title, nameWidth), s.Version, s.Status))
		}
		t.add("  CAP", "USED", "LIMIT", "SOURCE")
		row("concurrency", s.Running, s.Caps.Concurrency)
		row("depth", s.Depth, s.Caps.Depth)
		row("per session", len(s.Agents), s.Caps.PerSession)
		if limit := s.Caps.BudgetUSD; limit.Limit != nil {
			t.add("  budget", humanize.USD(s.Caps.BudgetUsed), humanize.USD(*limit.Limit), limit.Source)
		} else {
			t.add("  budget", costText(s.Tree), "no cap", limit.Source)
		}
		model := s.Caps.AgentModel
		if model.Forced {
			model.Source += ", forced"
		}
		t.add("  agents' model", "", cmp.Or(model.Model, "inherited"), model.Source)
		for _, run := range s.Runs {
			row(shorten(run.Name, nameWidth/2)+": concurrency", run.Running, run.Concurrency)
			row(shorten(run.Name, nameWidth/2)+": in all", len(run.Children), run.Total)
		}
		if s.RefusedSpawns > 0 {
			t.add("  refused spawns", strconv.Itoa(s.RefusedSpawns), "", "")
		}
		for _, fault := range s.Caps.Ignored {
			t.add("  Left out until it is mended, since it cannot be read: " + fault)
		}
	}
	return t.print(os.Stdout)
}

func capsSetCommand(a *app) *cobra.Command {
	var names []string
	for _, c := range engine.SettableCaps() {
		names = append(names, c.Name)
	}
	return &cobra.Command{
		Use:   "set NAME VALUE",
		Short: "Write a cap into this project's local settings",
		Long: "Write " + strings.Join(names, ", ") + " into .claude/settings.local.json at the top of this git repository, or in this\n" +
			"folder if it is not in one. The value " + engine.CapUnset + " takes the setting out again.",
		Example:   "  fleettop caps set concurrency 8\n  fleettop caps set model haiku",
		Args:      cobra.ExactArgs(2),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			index := slices.Index(names, strings.ToLower(args[0]))
			if index < 0 {
				return wrongUsage(fmt.Sprintf("the caps that can be set are %s, not %q", strings.Join(names, ", "), args[0]))
			}
			chosen := engine.SettableCaps()[index]
			if err := chosen.Check(args[1]); err != nil {
				return usageError{err}
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			e, err := a.read(cmd.Context(), engine.Everything)
			if err != nil {
				return err
			}
			messages, err := e.SetCap(cmd.Context(), dir, chosen, args[1])
			say(os.Stderr, messages...)
			return err
		},
	}
}

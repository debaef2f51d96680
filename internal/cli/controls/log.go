package controls

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
)

func logCommand(a *app.App) *cobra.Command {
	var asJSON, debug bool
	var count uint16
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List the actions taken, by whom or by which rule, and their outcomes",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.Options()
			if err != nil {
				return err
			}
			store := opts.Installer().Store
			if debug {
				return a.HereAndOnHosts(cmd.Context(), cmd.OutOrStdout(), func() error {
					output.Say(cmd.OutOrStdout(), store.DebugLines(int(count))...)
					return nil
				})
			}
			entries, err := withHostsLogs(a, cmd, store.Log(int(count)), int(count))
			if err != nil {
				return err
			}
			if asJSON {
				for _, entry := range entries {
					if err := output.JSON(cmd.OutOrStdout(), schema.LogEntry(entry), false); err != nil {
						return err
					}
				}
				return nil
			}
			if len(entries) == 0 {
				output.Say(cmd.ErrOrStderr(), "no action has been taken yet")
				return nil
			}
			rows := output.Table{Align: "lllll"}
			rows.Add("TIME", "BY", "ACTION", "TARGET", "OUTCOME")
			for _, entry := range entries {
				rows.Add(entry.At.Local().Format(time.DateTime), entry.By, string(entry.Action), entry.Ref().String(),
					strings.TrimSuffix(entry.Outcome+" — "+entry.Reason, " — "))
			}
			return rows.Print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	cmd.Flags().Uint16VarP(&count, "lines", "n", 50, "print the last `N` entries")
	cmd.Flags().BoolVar(&debug, "debug", false, "print what the gate held or refused, and every fault of enforcement")
	cmd.MarkFlagsMutuallyExclusive("json", "debug")
	return cmd
}

// withHostsLogs returns the last entries of all machines.
func withHostsLogs(a *app.App, cmd *cobra.Command, entries []fleet.LogEntry, count int) ([]fleet.LogEntry, error) {
	wait, err := a.OnEveryHost(cmd.Context(), "log", "--json", "--lines", strconv.Itoa(count))
	for _, printed := range wait() {
		if printed.Err != nil {
			output.Say(cmd.ErrOrStderr(), "fleettop: "+printed.Err.Error())
		}
		for line := range bytes.Lines(printed.Stdout) {
			var entry fleet.LogEntry
			if json.Unmarshal(line, &entry) == nil {
				entry.Host = printed.Host
				entries = append(entries, entry)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b fleet.LogEntry) int { return a.At.Compare(b.At) })
	return entries[max(0, len(entries)-count):], err
}

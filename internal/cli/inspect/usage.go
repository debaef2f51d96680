package inspect

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
)

// UsageCommand is `fleettop usage`.
func UsageCommand(a *app.App) *cobra.Command {
	var by, since string
	var asJSON, asCSV bool
	var groupings []string
	for _, grouping := range fleet.Groupings() {
		groupings = append(groupings, string(grouping))
	}
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Report tokens and cost by day, project, model or agent type",
		Long: "Report the tokens and cost of all sessions. Days are in local time. Costs are list prices: " +
			"on a subscription they are not a bill.",
		Example: "  fleettop usage --since 7d\n  fleettop usage --by model --csv",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			by = strings.ToLower(by)
			if !slices.Contains(groupings, by) {
				return app.WrongUsage(fmt.Sprintf("--by takes %s, not %q", strings.Join(groupings, ", "), by))
			}
			from, err := parseSince(since, time.Now())
			if err != nil {
				return app.UsageError{Cause: err}
			}
			_, snapshot, err := a.Load(cmd.Context(), local.Everything)
			if err != nil {
				return err
			}
			report := schema.NewUsageReport(snapshot, fleet.Grouping(by), from)
			if asJSON {
				return output.JSON(os.Stdout, report, app.IsTerminal(os.Stdout))
			}
			defer noteGaps(snapshot)
			if asCSV {
				return writeUsageCSV(&report, os.Stdout)
			}
			return printUsage(&report, os.Stdout)
		},
	}
	cmd.Flags().StringVar(&by, "by", string(fleet.ByDay), "group by `what`: "+strings.Join(groupings, ", "))
	cmd.Flags().StringVar(&since, "since", "",
		"leave out what came before a `date` (2027-01-31), today, or a time back (7d, 12h)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(groupings, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// parseSince reads a start in local time. A number of days means whole days, today among them.
func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "":
		return time.Time{}, nil
	case "today":
		text = "1d"
	case "yesterday":
		text = "2d"
	}
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.Atoi(number); err == nil && days > 0 {
			return fleet.Midnight(now.AddDate(0, 0, 1-days)), nil
		}
	}
	if back, err := time.ParseDuration(text); err == nil && back > 0 {
		return now.Add(-back), nil
	}
	for _, layout := range []string{time.DateOnly, "20060102", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf(
		"--since takes a date such as 2027-01-31, today, or a time back such as 7d or 12h, not %q", text)
}

func writeUsageCSV(r *schema.UsageReport, w io.Writer) error {
	records := [][]string{
		{string(r.By), "input", "output", "cache_read", "cache_write", "responses", "cost_usd", "at_least", "unpriced"},
	}
	for _, row := range r.Rows {
		record := []string{safetext.Cell(row.Key)}
		for _, count := range []int64{
			row.Tokens.Input, row.Tokens.Output, row.Tokens.CacheRead, row.Tokens.CacheWrite, int64(row.Responses),
		} {
			record = append(record, strconv.FormatInt(count, 10))
		}
		cost := strconv.FormatFloat(row.CostUSD, 'f', -1, 64)
		if row.Unpriced && row.CostUSD == 0 {
			cost = ""
		}
		records = append(records,
			append(record, cost, strconv.FormatBool(row.AtLeast), strconv.FormatBool(row.Unpriced)))
	}
	return csv.NewWriter(w).WriteAll(records)
}

func printUsage(r *schema.UsageReport, w io.Writer) error {
	const barWidth = 24
	most := 0.0
	for _, row := range r.Rows {
		most = max(most, row.CostUSD)
	}
	t := output.Table{Align: "lrrrrrl"}
	t.Add(strings.ToUpper(string(r.By)), "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST", "")
	add := func(key string, s schema.Spend, bar string) {
		t.Add(key, humanize.Count(s.Tokens.Input), humanize.Count(s.Tokens.Output), humanize.Count(s.Tokens.CacheRead),
			humanize.Count(s.Tokens.CacheWrite), humanize.Cost(s.CostUSD, s.Unpriced, s.AtLeast), bar)
	}
	for _, row := range r.Rows {
		bar := ""
		if row.CostUSD > 0 {
			bar = strings.Repeat("█", int(row.CostUSD/most*barWidth))
		}
		if bar == "" && row.CostUSD > 0 {
			bar = "▏"
		}
		add(row.Key, row.Spend, bar)
	}
	add("total", r.Spend, "")
	return t.Print(w)
}

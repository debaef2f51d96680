package inspect

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
	"fleettop/internal/humanize"
	"fleettop/internal/paths"
	"fleettop/internal/safetext"
)

// UsageCommand is `fleettop usage`.
func UsageCommand(a *app.App) *cobra.Command {
	var by, since, until, project string
	var asJSON, asCSV bool
	var groupings []string
	for _, grouping := range fleet.Groupings() {
		groupings = append(groupings, string(grouping))
	}
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Report tokens and cost by period, project, session, model or agent type",
		Long: "Report the tokens and cost of all sessions. It includes those whose transcripts are gone, " +
			"if fleettop saw them first.\nDays are in local time. Costs are list prices: " +
			"on a subscription they are not a bill.",
		Example: "  fleettop usage --since 7d\n  fleettop usage --by model --csv\n" +
			"  fleettop usage --by session --since yesterday --until yesterday --project shop",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			by = strings.ToLower(by)
			if !slices.Contains(groupings, by) {
				return app.WrongUsage(fmt.Sprintf("--by takes %s, not %q", strings.Join(groupings, ", "), by))
			}
			query := fleet.UsageQuery{By: fleet.Grouping(by), Zone: fleet.ZoneOf(time.Now())}
			query.Project = projectName(project)
			var err error
			query.Since, query.Until, err = parseDates(since, until, time.Now())
			if err != nil {
				return app.UsageError{Cause: err}
			}
			usage, err := a.Usage(cmd.Context(), query)
			if err != nil {
				return err
			}
			defer output.Say(cmd.ErrOrStderr(), usage.Faults...)
			report := schema.NewUsageReport(usage, query)
			if asJSON {
				return output.JSON(os.Stdout, report, app.IsTerminal(os.Stdout))
			}
			defer noteLeftOut(usage.DamagedFiles, usage.DamagedLines, usage.Unpriced)
			if asCSV {
				return writeUsageCSV(&report, os.Stdout)
			}
			return printUsage(&report, os.Stdout)
		},
	}
	cmd.Flags().StringVar(&by, "by", string(fleet.ByDay), "group by `what`: "+strings.Join(groupings, ", "))
	cmd.Flags().StringVar(&since, "since", "",
		"leave out what came before a `date` (2027-01-31), today, or a time back (7d, 12h)")
	cmd.Flags().StringVar(&until, "until", "", "leave out what came after a `date`, which itself is counted, or a time")
	cmd.Flags().StringVar(&project, "project", "", "count only one project, by its `folder` or that folder's name")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(groupings, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func projectName(typed string) fleet.ProjectName {
	if typed == "" {
		return fleet.ProjectName{}
	}
	path, _ := filepath.Abs(paths.Resolve(".", typed)) // without it, the name still counts
	// Claude Code records a folder with its links resolved.
	return fleet.ProjectName{Typed: filepath.Clean(typed), Paths: []string{path, paths.Real(path)}}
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
		name := row.Key
		if r.By == fleet.BySession {
			title := cmp.Or(row.Title, fleet.TranscriptGone)
			id := fleet.Ref{Origin: fleet.Origin{Host: row.Host}, ID: row.Key}.Short()
			name = id + " " + output.Shorten(filepath.Base(row.Project)+" · "+title, nameWidth)
		}
		add(name, row.Spend, bar)
	}
	add("total", r.Spend, "")
	return t.Print(w)
}

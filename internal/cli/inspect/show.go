package inspect

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
)

type showOptions struct {
	tail       int
	full, json bool
}

// ShowCommand is `fleettop show`.
func ShowCommand(a *app.App) *cobra.Command {
	var opts showOptions
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Print the details and the transcript of a session or an agent",
		Long: "Print what is known of a session or an agent, " +
			"then the end of its transcript with tool calls on one line each.\n" +
			"For a workflow run or a sweep, print its tree.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(cmd.Context(), a, args[0], opts)
		},
	}
	cmd.Flags().IntVarP(&opts.tail, "tail", "n", 200, "print about this many of the last `entries`")
	cmd.Flags().BoolVar(&opts.full, "full", false,
		"print the whole transcript, with thinking and the input and output of each tool call")
	cmd.Flags().BoolVar(&opts.json, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("full", "json")
	cmd.MarkFlagsMutuallyExclusive("full", "tail")
	return cmd
}

func show(ctx context.Context, a *app.App, id string, opts showOptions) error {
	if opts.tail < 0 {
		return app.WrongUsage("--tail takes a number from 0")
	}
	e, snapshot, err := a.Load(ctx, local.LiveProjects, fleet.ParseRef(id))
	if err != nil {
		return err
	}
	node, err := snapshot.Find(fleet.ParseRef(id))
	if err != nil {
		return err
	}
	if node.Thread() == nil {
		return List(ctx, a, []string{id}, ListOptions{json: opts.json})
	}
	details, err := e.Details(ctx, node.Ref())
	if err != nil {
		return err
	}
	const pageSize = 500
	query := fleet.TranscriptQuery{Thread: node.Ref(), Cursor: fleet.TranscriptEnd, Backward: true, Limit: opts.tail}
	if opts.full {
		query = fleet.TranscriptQuery{Thread: node.Ref(), Limit: pageSize}
	}
	var page fleet.TranscriptPage
	if query.Limit > 0 {
		if page, err = e.Transcript(ctx, query); err != nil {
			return err
		}
	}
	if opts.json {
		return output.JSON(os.Stdout, schema.NewShown(node, details, page), app.IsTerminal(os.Stdout))
	}

	out := bufio.NewWriter(os.Stdout)
	if err := printDetails(out, snapshot, node, details); err != nil {
		return err
	}
	if len(page.Entries) > 0 && page.Start > 0 {
		fmt.Fprintln(out, "\nTranscript, the end of it (--full prints all):")
	} else if len(page.Entries) > 0 {
		fmt.Fprintln(out, "\nTranscript:")
	}
	for err == nil && len(page.Entries) > 0 {
		printEntries(out, page.Entries, opts.full)
		if !opts.full {
			break
		}
		query.Cursor = page.End
		if err = cmp.Or(ctx.Err(), out.Flush()); err == nil {
			page, err = e.Transcript(ctx, query)
		}
	}
	return cmp.Or(err, out.Flush())
}

package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
)

type showOptions struct {
	tail       int
	full, json bool
}

func showCommand(a *app) *cobra.Command {
	var opts showOptions
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Print the details and the transcript of a session or an agent",
		Long: "Print what is known of a session or an agent, then the end of its transcript with tool calls on one line each.\n" +
			"For a workflow run or a sweep, print its tree.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.show(cmd.Context(), args[0], opts) },
	}
	cmd.Flags().IntVarP(&opts.tail, "tail", "n", 200, "print about this many of the last `entries`")
	cmd.Flags().BoolVar(&opts.full, "full", false, "print the whole transcript, with thinking and the input and output of each tool call")
	cmd.Flags().BoolVar(&opts.json, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("full", "json")
	cmd.MarkFlagsMutuallyExclusive("full", "tail")
	return cmd
}

type shownJSON struct {
	Schema         int               `json:"schema"`
	Session        sessionJSON       `json:"session"`
	Agent          *agentJSON        `json:"agent"`
	Prompt         string            `json:"prompt"`
	Result         string            `json:"result"`
	DefinitionFile *string           `json:"definition_file"`
	ToolsAllowed   []string          `json:"tools_allowed"`
	ToolsUsed      []fleet.ToolCount `json:"tools_used"`
	ContextUsed    int64             `json:"context_used"`
	ContextWindow  int64             `json:"context_window"`
	ResumeCommand  string            `json:"resume_command"`
	ForkCommand    string            `json:"fork_command"`
	Files          []string          `json:"files"`
	Transcript     []fleet.Entry     `json:"transcript"`
}

func (a *app) show(ctx context.Context, id string, opts showOptions) error {
	if opts.tail < 0 {
		return wrongUsage("--tail takes a number from 0")
	}
	e, snapshot, err := a.load(ctx, engine.LiveProjects, id)
	if err != nil {
		return err
	}
	node, err := snapshot.Find(id)
	if err != nil {
		return err
	}
	thread := node.Thread()
	if thread == nil {
		return a.ls(ctx, []string{id}, lsOptions{json: opts.json})
	}
	details, err := e.Details(thread.ID)
	if err != nil {
		return err
	}
	const pageSize = 500
	query := fleet.TranscriptQuery{ID: thread.ID, Cursor: fleet.TranscriptEnd, Backward: true, Limit: opts.tail}
	if opts.full {
		query = fleet.TranscriptQuery{ID: thread.ID, Limit: pageSize}
	}
	var page fleet.TranscriptPage
	if query.Limit > 0 {
		if page, err = e.Transcript(ctx, query); err != nil {
			return err
		}
	}
	if opts.json {
		return writeJSON(os.Stdout, newShownJSON(snapshot, node, details, page), isTerminal(os.Stdout))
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

func newShownJSON(snapshot *fleet.Snapshot, node fleet.Node, details fleet.Details, page fleet.TranscriptPage) shownJSON {
	thread := node.Thread()
	shown := shownJSON{
		Schema: schemaVersion, Session: newSessionJSON(node.Session), Prompt: details.Prompt, Result: details.Result,
		DefinitionFile: orNull(details.DefinitionFile), ToolsAllowed: neverNull(details.ToolsAllowed), ToolsUsed: neverNull(details.ToolsUsed),
		ContextUsed: thread.ContextUsed, ContextWindow: thread.ContextWindow, ResumeCommand: details.ResumeCommand,
		ForkCommand: details.ForkCommand, Files: neverNull(thread.Files), Transcript: neverNull(page.Entries),
	}
	if node.Agent != nil {
		shown.Agent = new(newAgentJSON(node.Agent))
	}
	return shown
}

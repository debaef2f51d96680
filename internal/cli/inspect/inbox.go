package inspect

import (
	"fmt"
	"io"
	"os"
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

// InboxCommand is `fleettop inbox`.
func InboxCommand(a *app.App) *cobra.Command {
	var asJSON bool
	var since time.Duration
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "List what waits for you, most urgent first",
		Long: "List the permission prompts, questions, failures and finished turns that wait for you, and then what\n" +
			"has happened since you last touched the UI. approve, deny, answer and dismiss take the ids.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.Options()
			if err != nil {
				return err
			}
			from := fleet.AwaySince(opts.Installer().LastVisit(), time.Now())
			if since != 0 {
				from = time.Now().Add(-since.Abs())
			}
			a.Since = from
			_, snapshot, err := a.Load(cmd.Context(), local.LiveProjects)
			if err != nil {
				return err
			}
			if asJSON {
				inbox := schema.NewInbox(snapshot.Inbox(), snapshot.Recap(from))
				return output.JSON(os.Stdout, inbox, app.IsTerminal(os.Stdout))
			}
			return printInbox(os.Stdout, snapshot, snapshot.Recap(from))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().DurationVar(&since, "since", 0, "sum up the last `duration`, such as 8h")
	return cmd
}

func printInbox(w io.Writer, snapshot *fleet.Snapshot, recap fleet.Recap) error {
	const wordsWidth, mostEvents = 160, 20
	t := output.Table{Align: "llrll"}
	items := snapshot.Inbox()
	if len(items) == 0 {
		fmt.Fprintln(w, "Nothing waits for you.")
	} else {
		t.Add("ID", "KIND", "WAITED", "PROJECT", "WHO")
	}
	for _, item := range items {
		t.Add(item.ID, string(item.Kind), humanize.Duration(max(0, snapshot.At.Sub(item.Since))), item.Node.Where(),
			output.Shorten(item.Node.Name(), nameWidth))
		if !item.Blocks() || !item.Prompt.Open() {
			t.Add("", output.Shorten(item.Text, wordsWidth))
		} else {
			for line := range strings.SplitSeq(safetext.Exact(item.Prompt.Body), "\n") {
				t.Add("", line)
			}
		}
		if why := item.WhyClosed(); why != "" {
			t.Add("", "(answer it in Claude Code: "+why+")")
		}
	}
	if err := t.Print(w); err != nil || len(recap.Events) == 0 && recap.Spend.Responses == 0 {
		return err
	}
	fmt.Fprintf(w, "\nSince %s: %s\n", recap.Since.Local().Format("Jan 2 15:04"), humanize.Recap(recap))
	t = output.Table{Align: "lll"}
	for _, event := range recap.Events[:min(len(recap.Events), mostEvents)] {
		t.Add(event.At.Local().Format("15:04"), string(event.Kind), output.Shorten(humanize.Event(event), wordsWidth))
	}
	if more := len(recap.Events) - mostEvents; more > 0 {
		t.Add("", "", fmt.Sprintf("and %d more, which --json lists", more))
	}
	return t.Print(w)
}

// SalvageCommand is `fleettop salvage`.
func SalvageCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "salvage ID",
		Short: "Print what a subtree was asked, found and changed, as Markdown",
		Long: "Print one Markdown digest of what a session, a workflow run or an agent, with all under it, " +
			"was asked,\n" +
			"found and changed. It works on those that were killed too.",
		Example: "  fleettop salvage a1b2 > findings.md\n" +
			"  fleettop salvage a1b2 | claude 'Finish this work.'",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.CompleteIDs,
		RunE: func(cmd *cobra.Command, args []string) error {
			ref := fleet.ParseRef(args[0])
			e, _, err := a.Load(cmd.Context(), local.LiveProjects, ref)
			if err != nil {
				return err
			}
			digest, err := e.Salvage(cmd.Context(), ref)
			if err == nil {
				_, err = io.WriteString(os.Stdout, digest)
			}
			return err
		},
	}
}

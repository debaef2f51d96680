package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
)

type lsOptions struct {
	all, json bool
	format    string
}

func lsCommand(a *app) *cobra.Command {
	var opts lsOptions
	cmd := &cobra.Command{
		Use:   "ls [ID]",
		Short: "Print the tree of sessions and agents once",
		Long: "Print the live sessions with their agents, or all that an ID covers. An ID is any unique prefix of the id of a\n" +
			"session, agent, workflow run or sweep.\n\n--format prints one line for a status bar, with these placeholders:\n" + formatHelp(),
		Example:           "  fleettop ls --all\n  fleettop ls --json\n  fleettop ls --format '{running} agents {cost}'",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeIDs,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.ls(cmd.Context(), args, opts) },
	}
	cmd.Flags().BoolVarP(&opts.all, "all", "a", false, "include the sessions that have ended")
	cmd.Flags().BoolVar(&opts.json, "json", false, "print JSON")
	cmd.Flags().StringVar(&opts.format, "format", "", "print one line from a `template`")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	return cmd
}

func (a *app) ls(ctx context.Context, ids []string, opts lsOptions) error {
	line, err := parseFormat(opts.format)
	if err != nil {
		return usageError{err}
	}
	scope := line.scope()
	if opts.all {
		scope = engine.Everything
	}
	_, snapshot, err := a.loadWhole(ctx, scope, ids...)
	if err != nil {
		return err
	}
	chosen, err := choose(snapshot, ids, opts.all)
	switch {
	case err != nil:
		return err
	case opts.json:
		return writeJSON(os.Stdout, newListing(snapshot, chosen), isTerminal(os.Stdout))
	case opts.format != "":
		_, err = fmt.Println(line.fill(snapshot, chosen))
		return err
	case len(chosen) == 0 && opts.all:
		fmt.Fprintf(os.Stderr, "No sessions in %s. `fleettop demo` shows a simulated fleet.\n", safetext.Line(snapshot.Roots[0].Path))
	case len(chosen) == 0:
		fmt.Fprintln(os.Stderr, "No live sessions. `fleettop ls --all` lists those that have ended.")
	default:
		err = printTree(os.Stdout, snapshot, chosen)
	}
	noteGaps(snapshot)
	return err
}

// noteGaps says what the figures that were just printed leave out.
func noteGaps(snapshot *fleet.Snapshot) {
	if len(snapshot.Damage) > 0 {
		fmt.Fprintf(os.Stderr, "%s could not be read in full (%s); `fleettop doctor` lists them.\n",
			humanize.Plural(len(snapshot.Damage), "file"), humanize.Plural(snapshot.DamagedLines(), "damaged line"))
	}
	for _, model := range snapshot.Unpriced {
		fmt.Fprintf(os.Stderr, "No price is known for %s, so costs leave it out; `fleettop doctor` shows how to set one.\n", safetext.Line(model))
	}
}

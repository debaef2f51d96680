// Package inspect is the commands that print what the fleet is and has spent.
package inspect

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
)

// ListOptions are the flags of ls.
type ListOptions struct {
	all, json bool
	format    string
}

// ListCommand is `fleettop ls`.
func ListCommand(a *app.App) *cobra.Command {
	var opts ListOptions
	cmd := &cobra.Command{
		Use:   "ls [ID]",
		Short: "Print the tree of sessions and agents once",
		Long: "Print the live sessions with their agents, or all that an ID covers. " +
			"An ID is any unique prefix of the id of a\n" +
			"session, agent, workflow run or sweep.\n\n--format prints one line for a status bar, " +
			"with these placeholders:\n" + formatHelp(),
		Example: "  fleettop ls --all\n  fleettop ls --json\n" +
			"  fleettop ls --format '{running} agents {cost}'",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.CompleteIDs,
		RunE:              func(cmd *cobra.Command, args []string) error { return List(cmd.Context(), a, args, opts) },
	}
	cmd.Flags().BoolVarP(&opts.all, "all", "a", false, "include the sessions that have ended")
	cmd.Flags().BoolVar(&opts.json, "json", false, "print JSON")
	cmd.Flags().StringVar(&opts.format, "format", "", "print one line from a `template`")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	return cmd
}

// List prints the tree, as ls does.
func List(ctx context.Context, a *app.App, ids []string, opts ListOptions) error {
	line, err := parseFormat(opts.format)
	if err != nil {
		return app.UsageError{Cause: err}
	}
	scope := line.scope()
	if opts.all {
		scope = local.Everything
	}
	_, snapshot, err := a.LoadWhole(ctx, scope, fleet.ParseRefs(ids)...)
	if err != nil {
		return err
	}
	chosen, err := Choose(snapshot, ids, opts.all)
	switch {
	case err != nil:
		return err
	case opts.json:
		return output.JSON(os.Stdout, NewListing(snapshot, chosen), app.IsTerminal(os.Stdout))
	case opts.format != "":
		_, err = fmt.Println(line.fill(snapshot, chosen))
		return err
	case len(chosen) == 0 && opts.all:
		var folders []string
		for _, root := range snapshot.Roots {
			folders = append(folders, fleet.OnHost(root.Host, root.Path))
		}
		fmt.Fprintf(os.Stderr, "No sessions in %s. `fleettop demo` shows a simulated fleet.\n",
			safetext.Line(strings.Join(folders, ", ")))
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
	noteLeftOut(len(snapshot.Damage), snapshot.DamagedLines(), snapshot.Unpriced)
}

func noteLeftOut(damagedFiles, damagedLines int, unpriced []string) {
	if damagedFiles > 0 {
		fmt.Fprintf(os.Stderr, "%s could not be read in full (%s); `fleettop doctor` lists them.\n",
			humanize.Plural(damagedFiles, "file"), humanize.Plural(damagedLines, "damaged line"))
	}
	for _, model := range unpriced {
		fmt.Fprintf(os.Stderr, "No price is known for %s, so costs leave it out; "+
			"`fleettop doctor` shows how to set one.\n", safetext.Line(model))
	}
}

// NewListing is the JSON of what was chosen.
func NewListing(snapshot *fleet.Snapshot, chosen selection) schema.Listing {
	listing := schema.NewListing(snapshot, chosen.total(), chosen.warnings())
	listing.Agents = slices.Grow(listing.Agents, chosen.agentCount())
	for _, node := range chosen {
		listing.Add(node)
	}
	return listing
}

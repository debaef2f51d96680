package inspect

import (
	"bufio"
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/internal/cli/app"
	"fleettop/internal/cli/output"
	"fleettop/internal/cli/schema"
)

// EventsCommand is `fleettop events`.
func EventsCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "events",
		Short: "Print changes as JSON lines, until interrupted",
		Long: "Print one JSON object a line: first what is live now, then an event of type ready, " +
			"then each change of a session,\n" +
			"agent, workflow run or sweep, each warning, and each action.",
		Example: `  fleettop events | jq -c 'select(.type == "warning") | .warning'`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return events(cmd.Context(), a) },
	}
}

func events(ctx context.Context, a *app.App) error {
	e, err := a.Begin(ctx, local.LiveProjects)
	if err != nil {
		return err
	}
	snapshot := e.Snapshot()
	if e.Hosts == nil { // with some, events of type host say what cannot be read
		if err := app.CheckSources(snapshot.Roots, nil); err != nil {
			return err
		}
	}
	defer e.Watch(ctx)()
	out := bufio.NewWriter(os.Stdout)
	changes := differ{since: snapshot.At}
	for ready := false; ; {
		events := changes.next(snapshot)
		if !ready && len(snapshot.HostsThatAre(fleet.HostConnecting)) == 0 {
			ready = true
			events = append(events, schema.Event{Type: "ready"})
		}
		for _, ev := range events {
			ev.Schema = schema.Version
			ev.At = snapshot.At.UTC()
			err = cmp.Or(err, output.JSON(out, ev, false))
		}
		if err = cmp.Or(err, out.Flush()); err != nil {
			return err
		}
		next, err := fleet.Next(ctx, e, snapshot)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		snapshot = next
	}
}

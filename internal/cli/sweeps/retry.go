package sweeps

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
	"fleettop/fleet/sweep"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/cli/app"
)

func retryCommand(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retry ID [ITEM...]",
		Short: "Run some items of a sweep again",
		Long: "Run some items again in the same sweep: afresh, with a new prompt, verify or model if you give one, " +
			"or on from\n" +
			"where they ended, with a note. It shows the prompt and asks first. No other item runs.",
	}
	var retry fleet.Retry
	flags := cmd.Flags()
	failed := flags.Bool("failed", false, "every item that failed")
	unchanged := flags.Bool("unchanged", false, "every item that changed nothing")
	rejected := flags.Bool("rejected", false, "every item that was rejected")
	flags.StringVar(&retry.Prompt, "prompt", "", "start afresh with this `brief`")
	flags.StringVar(&retry.Verify, "verify", "", "start afresh, and check the edit with this shell `command`")
	flags.StringVar(&retry.Model, "model", "", "start afresh with this `model`")
	flags.StringVar(&retry.Note, "note", "", "send this `text` to each item's own session")
	limits := addLimitFlags(cmd)
	follow := newFollower(a, cmd)
	return onItems(a, cmd, cobra.MinimumNArgs(1), func(e *engine.Engine, view sweep.View, named []int) error {
		if len(named) == 0 && !*failed && !*unchanged && !*rejected {
			return app.WrongUsage("name the items, or give --failed, --unchanged or --rejected")
		}
		chosen := itemsWhere(view, func(job *journal.Job) bool {
			return *failed && job.Status == fleet.ItemFailed ||
				*unchanged && job.Status == fleet.ItemUnchanged ||
				*rejected && job.Review == fleet.Rejected
		})
		retry.Items = slices.Compact(slices.Sorted(slices.Values(append(named, chosen...))))
		retry.Prompt = strings.TrimSpace(retry.Prompt)
		retry.Note = strings.TrimSpace(retry.Note)
		if flags.Changed("note") && retry.Note == "" || flags.Changed("prompt") && retry.Prompt == "" {
			return app.WrongUsage("the note or the prompt is empty; write one, or leave out its flag")
		}
		raised, err := limits.overLimits(view.Limits)
		if err != nil {
			return err
		}
		action := fleet.Action{Kind: fleet.ActRetry, Retry: retry, Limits: raised}
		if _, err := take(cmd.Context(), e, view, action, asked(a, cmd)); err != nil {
			return err
		}
		follow.only = retry.Items
		follow.skipFailures(view, retry.Items)
		return follow.run(e, view)
	})
}

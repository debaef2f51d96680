package sweep

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/humanize"
	"fleettop/internal/record"
)

// CheckRetry refuses a retry that cannot be done, and returns it complete. At a pilot's end, what
// it revises holds for the rest of the items too, since trying that out is what a pilot is for.
func (v View) CheckRetry(retry fleet.Retry) (fleet.Retry, error) {
	if !v.Exited && v.Status != fleet.SweepRunning {
		return retry, errors.New("its workers are still ending; try again when they have")
	}
	forAnyItem := retry.Prompt == "" || spec.CheckPrompt(retry.Prompt, v.Plan.MainStep() == 0, v.Plan.Columns) == nil
	retry.Rest = v.Piloted && retry.Override != fleet.Override{} && forAnyItem
	if err := v.Plan.CheckRetry(retry); err != nil {
		return retry, err
	}
	if err := v.CheckEnded(retry.Items); err != nil || v.Plan.Repo == nil {
		return retry, err
	}
	items := make([]fleet.SweepItem, len(retry.Items))
	for i, index := range retry.Items {
		items[i] = v.Item(index)
	}
	return retry, v.trees().CheckRetry(items, retry.Note != "")
}

// AskRetry says what a checked retry would send and spend.
func (v View) AskRetry(retry fleet.Retry) fleet.Plan {
	var names []string
	var spent float64
	for _, index := range retry.Items {
		names = append(names, v.Plan.Items[index])
		spent += v.Jobs[index].Cost().SafeUSD
	}
	count := humanize.Plural(len(names), "item")
	ask := fleet.Plan{Ask: true, Question: "Run " + count + " again, afresh?"}
	add := func(label, text string) {
		if text != "" {
			ask.Notes = append(ask.Notes, fmt.Sprintf("%-7s %s", label, text))
		}
	}
	add("Items", humanize.Some(names))
	shown := map[fleet.Override]bool{}
	for _, index := range retry.Items {
		if override := retry.Over(v.Jobs[index].Override); !shown[override] {
			shown[override] = true
			plan := v.Plan.Overridden(override)
			add("Prompt", plan.Workers[plan.MainStep()].Prompt)
			add("Model", plan.Models())
			add("Verify", plan.Spec.Verify)
		}
	}
	add("Note", retry.Note)
	cost := "so far " + humanize.USD(spent) + " for these"
	if v.Limits.Budget > 0 {
		cost += "; " + humanize.USD(max(0, v.Limits.Budget-v.Cost().SafeUSD)) + " of the budget is left"
	}
	add("Cost", cost)
	if retry.Note != "" {
		ask.Question = "Send the note to the worker of " + count + ", to go on from where it ended?"
	} else if v.Plan.Repo != nil {
		add("Work", "any earlier change is kept on a branch of its own")
	}
	if retry.Rest {
		add("Rest", "the items after the pilot get the same prompt, model and verify when the sweep goes on")
	}
	return ask
}

// Retry passes a checked retry to the sweep's runner, with new limits if there are any.
func (v View) Retry(ctx context.Context, retry fleet.Retry, limits *fleet.SweepLimits) error {
	path := v.Folder.File("retry-" + rand.Text())
	if err := record.Write(path, retry); err != nil {
		return err
	}
	defer os.Remove(path)
	_, err := v.Tell(ctx, Request{Kind: fleet.ActResume, Retry: path, Limits: limits})
	return err
}

// AskResume says what going on with the sweep would send.
func (v View) AskResume(request Request) (question string, notes []string) {
	runs := func(job *journal.Job) bool {
		return !job.Ended() || job.Status == fleet.ItemFailed && request.Kind == fleet.ActRetryFailed
	}
	count := 0
	shown := map[fleet.Override]bool{}
	for i := range v.Items() {
		job := &v.Jobs[i]
		if !runs(job) {
			continue
		}
		if count++; !shown[job.Override] {
			shown[job.Override] = true
			notes = append(notes, "Prompt: "+v.Plan.Overridden(job.Override).Workers[v.Plan.MainStep()].Prompt)
		}
	}
	if toGo := v.ToGo(); toGo != nil {
		notes = append(notes, "Those that have not run should cost about "+humanize.USD(toGo.USD)+".")
	}
	return fmt.Sprintf("Go on with %s of sweep %q?", humanize.Plural(count, "item"), v.Plan.Name), notes
}

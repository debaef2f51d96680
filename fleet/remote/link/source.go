package link

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/remote/wire"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/safetext"
)

// A host knows itself by no name. So each call takes the name off what it sends, and puts it on all
// that comes back, which therefore cannot point at another machine.

func there(ref fleet.Ref) fleet.Ref {
	ref.Host = ""
	return ref
}

func (h *Host) here(ref fleet.Ref) fleet.Ref {
	ref.Origin = fleet.Origin{Host: h.Name(), Provider: cmp.Or(ref.Provider, fleet.Claude)}
	return ref
}

// Plan returns a plan that only this host's Do can take.
func (h *Host) Plan(ctx context.Context, action fleet.Action) (fleet.Plan, error) {
	action.Hosts = nil
	action.Targets = slices.Clone(action.Targets)
	for i, ref := range action.Targets {
		action.Targets[i] = there(ref)
	}
	return Call(ctx, h, wire.Plan, action)
}

// Do is part of fleet.Source.
func (h *Host) Do(ctx context.Context, plan fleet.Plan) (fleet.Outcome, error) {
	outcome, err := Call(ctx, h, wire.Do, plan)
	for i, ref := range outcome.Stopping {
		outcome.Stopping[i] = h.here(ref)
	}
	return outcome, err
}

// Details is part of fleet.Source.
func (h *Host) Details(ctx context.Context, ref fleet.Ref) (fleet.Details, error) {
	details, err := Call(ctx, h, wire.Details, there(ref))
	details.Commands = h.overSSH(details.Commands)
	return details, err
}

// overSSH makes the host's commands safe to paste here: each is one word, which runs there.
func (h *Host) overSSH(commands fleet.SessionCommands) fleet.SessionCommands {
	wrap := func(command string) string {
		if command == "" {
			return ""
		}
		// A shell that is not interactive often lacks the folder of Claude Code's installer.
		return safetext.ShellLine([]string{"ssh", "-t", h.Name(), `PATH="$PATH:$HOME/.local/bin"; ` + command})
	}
	return fleet.SessionCommands{Resume: wrap(commands.Resume), Fork: wrap(commands.Fork)}
}

// Transcript is part of fleet.Source.
func (h *Host) Transcript(ctx context.Context, query fleet.TranscriptQuery) (fleet.TranscriptPage, error) {
	query.Thread = there(query.Thread)
	return Call(ctx, h, wire.Transcript, query)
}

// Search is part of fleet.Source.
func (h *Host) Search(ctx context.Context, query fleet.SearchQuery) (fleet.SearchPage, error) {
	page, err := Call(ctx, h, wire.Search, query)
	for i := range page.Hits {
		hit := &page.Hits[i]
		hit.Thread = h.here(hit.Thread)
		hit.Entry = fleet.OnHost(h.Name(), hit.Entry)
	}
	for i, unread := range page.Unread {
		page.Unread[i] = fleet.OnHost(h.Name(), unread)
	}
	return page, err
}

// Usage is part of fleet.Source.
func (h *Host) Usage(ctx context.Context, query fleet.UsageQuery) (fleet.Usage, error) {
	query.Host = h.Name()
	usage, err := Call(ctx, h, wire.Usage, query)
	for i := range usage.Rows {
		if spender := &usage.Rows[i].Spender; spender.SessionID != "" {
			spender.Origin = h.here(spender.Ref()).Origin
		}
	}
	for i, fault := range usage.Faults {
		usage.Faults[i] = fleet.OnHost(h.Name(), fault)
	}
	return usage, err
}

// Salvage is part of fleet.Source.
func (h *Host) Salvage(ctx context.Context, ref fleet.Ref) (string, error) {
	digest, err := Call(ctx, h, wire.Salvage, there(ref))
	return safetext.Block(digest), err
}

// Attend is part of fleet.Source.
func (h *Host) Attend(ctx context.Context, longer time.Duration) error {
	_, err := Call(ctx, h, wire.Attend, longer)
	return err
}

// Shells is part of fleet.Source.
func (h *Host) Shells(ctx context.Context, ref fleet.Ref) ([]fleet.Shell, error) {
	shells, err := Call(ctx, h, wire.Shells, there(ref))
	for i := range shells {
		shells[i].Host = h.Name()
	}
	return shells, err
}

// ItemWork is part of fleet.Source.
func (h *Host) ItemWork(ctx context.Context, sweep fleet.Ref, index int) (fleet.ItemWork, error) {
	work, err := Call(ctx, h, wire.ItemWork, wire.Item{Sweep: there(sweep), Index: index})
	work.Commands = h.overSSH(work.Commands)
	return work, err
}

// PlanSweep is part of spec.Launcher.
func (h *Host) PlanSweep(ctx context.Context, asked spec.Spec) (spec.Plan, error) {
	return h.planned(Call(ctx, h, wire.PlanSweep, asked))
}

// ProposeItems is part of spec.Launcher.
func (h *Host) ProposeItems(ctx context.Context, plan spec.Plan) (spec.Plan, error) {
	return h.planned(Call(ctx, h, wire.ProposeItems, plan))
}

func (h *Host) planned(plan spec.Plan, err error) (spec.Plan, error) {
	plan.Spec.Host = h.Name()
	lacksRows := len(plan.Columns) > 0 && len(plan.Rows) != len(plan.Items) ||
		slices.ContainsFunc(plan.Rows, func(row []string) bool { return len(row) != len(plan.Columns) })
	if err == nil && (plan.Spec.Wave < 1 || len(plan.Workers) == 0 || lacksRows) {
		return spec.Plan{}, fmt.Errorf("%s: %w", h.Name(), wire.ErrGarbled)
	}
	return plan, err
}

// StartSweep is part of spec.Launcher.
func (h *Host) StartSweep(ctx context.Context, plan spec.Plan) (fleet.Ref, error) {
	ref, err := Call(ctx, h, wire.StartSweep, plan)
	return h.here(ref), err
}

// SweepSpec is part of spec.Launcher.
func (h *Host) SweepSpec(ctx context.Context, sweep fleet.Ref) (spec.Spec, error) {
	asked, err := Call(ctx, h, wire.SweepSpec, there(sweep))
	asked.Host = h.Name()
	return asked, err
}

// LoadSpec is part of spec.Launcher.
func (h *Host) LoadSpec(ctx context.Context, path string) (spec.Spec, error) {
	asked, err := Call(ctx, h, wire.LoadSpec, path)
	asked.Host = h.Name()
	return asked, err
}

// SaveSpec is part of spec.Launcher.
func (h *Host) SaveSpec(ctx context.Context, asked spec.Spec, path string) (string, error) {
	saved, err := Call(ctx, h, wire.SaveSpec, wire.SpecFile{Spec: asked, Path: path})
	return h.Name() + ":" + saved, err
}

package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
)

func (m *Model) applyBinding(sweep *fleet.Sweep) binding {
	return binding{
		keys: "A", help: "Gather the changes that are not rejected onto one new branch", hint: "apply", acts: true,
		why: cmp.Or(unless(sweep.Edits, "Select a sweep that edits."), unless(!sweep.Live(), "That sweep has not ended.")),
		run: do(func() { m.open(m.applyDialog(sweep)) }),
	}
}

func countItems(sweep *fleet.Sweep, counts func(*fleet.SweepItem) bool) (count int) {
	for i := range sweep.Items {
		if counts(&sweep.Items[i]) {
			count++
		}
	}
	return count
}

func (m *Model) applyDialog(sweep *fleet.Sweep) dialog {
	all := countItems(sweep, func(item *fleet.SweepItem) bool { return item.Applies(false) })
	accepted := countItems(sweep, func(item *fleet.SweepItem) bool { return item.Applies(true) })
	d := confirmDialog("", fleet.Confirmation{
		Question: fmt.Sprintf("Gather the changes of %s onto one new branch?", humanize.Plural(all, "item")),
		Notes:    append(sweep.ApplyNotes(false), "Your checkout is not touched. An item that conflicts is left out and named."),
	})
	apply := func(onlyAccepted bool) func() tea.Cmd {
		return func() tea.Cmd {
			work := func() (fleet.Applied, error) { return m.engine.ApplySweep(m.ctx, sweep.ID, onlyAccepted) }
			return commit(m, "Applying", work, orComplain(m, m.showApplied))
		}
	}
	d.keys = askKeys("apply", apply(false))
	if accepted > 0 && accepted < all {
		d.keys = slices.Insert(d.keys, 1, binding{keys: "a", hint: fmt.Sprint("only the ", accepted, " accepted"), acts: true, run: apply(true)})
	}
	return d
}

func (m *Model) showApplied(applied fleet.Applied) tea.Cmd {
	m.message = message{}
	m.open(factsDialog("Applied", itemLabel, func(_ scene, f *facts) {
		f.text("Branch", theme.Bold, applied.Branch)
		f.text("Holds", theme.Text, humanize.Plural(len(applied.Items), "item"))
		for _, c := range applied.Conflicts {
			f.text("Conflict", theme.Danger, fmt.Sprintf("%s, on %s, in %s", c.Item, c.Branch, strings.Join(c.Files, ", ")))
		}
		for _, missing := range applied.Missing {
			f.text("Missing", theme.Danger, missing.Item+": "+missing.Reason)
		}
		f.text("Next", theme.Info, "git merge "+applied.Branch)
	}))
	return nil
}

func (m *Model) removeSweep(id string) tea.Cmd {
	remove := func() tea.Cmd {
		work := func() (string, error) { return "Deleted sweep " + id + ".", m.engine.RemoveSweep(m.ctx, id) }
		return commit(m, "Deleting", work, orComplain(m, m.sayDone))
	}
	check := func(context.Context) (fleet.Confirmation, error) { return m.engine.ConfirmRemoval(id) }
	return await(m, "Looking for work that is nowhere else", check, orComplain(m, func(ask fleet.Confirmation) tea.Cmd {
		d := confirmDialog("", ask)
		d.style, d.keys = theme.Danger, askKeys("delete", remove)
		m.open(d)
		return nil
	}))
}

func (m *Model) sayDone(text string) tea.Cmd {
	m.say(text)
	return nil
}

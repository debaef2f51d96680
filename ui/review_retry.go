package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// retryForm asks how some items are to run again.
type retryForm struct {
	sweepID string
	before  fleet.Override
	groups  []retryGroup
	group   int
	list    draw.List
	fault   error

	prompt, note, verify, model draw.Input
}

// retryGroup is one choice of the items to retry.
type retryGroup struct {
	label string
	items []int
}

type retryRow struct {
	label, help string
	input       *draw.Input // nil for the choice of items
}

func (m *Model) openRetry(sweep *fleet.Sweep, index int) tea.Cmd {
	read := func(context.Context) (fleet.Override, error) { return m.engine.ItemRevision(sweep.ID, index) }
	return await(m, "", read, orComplain(m, func(before fleet.Override) tea.Cmd {
		f := &retryForm{sweepID: sweep.ID, before: before, groups: retryGroups(sweep, index)}
		f.prompt.Set(before.Prompt)
		f.verify.Set(before.Verify)
		f.model.Set(before.Model)
		f.list.SetCount(len(f.rows()))
		m.open(f)
		return nil
	}))
}

func retryGroups(sweep *fleet.Sweep, index int) []retryGroup {
	groups := []retryGroup{{"this item", []int{index}}}
	for _, word := range []string{string(fleet.ItemFailed), string(fleet.ItemUnchanged), string(fleet.Rejected)} {
		var items []int
		for i := range sweep.Items {
			if item := &sweep.Items[i]; string(item.Status) == word || string(item.Review) == word {
				items = append(items, i)
			}
		}
		if len(items) > 0 {
			groups = append(groups, retryGroup{fmt.Sprint(len(items), " ", word), items})
		}
	}
	return groups
}

func (f *retryForm) rows() []retryRow {
	return []retryRow{
		{"prompt", "Starts afresh with this brief", &f.prompt},
		{"note", "Goes on in the worker's own session, with its work as it is", &f.note},
		{"verify", "Starts afresh, and checks the edit with this command", &f.verify},
		{"model", "Starts afresh with this model", &f.model},
		{"items", "Which items run again; space changes it", nil},
	}
}

func (f *retryForm) editor() *draw.Input { return f.rows()[f.list.Cursor].input }

func (f *retryForm) edited(*Model) tea.Cmd {
	f.fault = nil
	return nil
}

func (f *retryForm) retry() fleet.Retry {
	changed := func(input *draw.Input, before string) string {
		text := strings.TrimSpace(input.Value())
		return hintIf(text != before, text)
	}
	revision := fleet.Override{
		Prompt: changed(&f.prompt, f.before.Prompt),
		Verify: changed(&f.verify, f.before.Verify),
		Model:  changed(&f.model, f.before.Model),
	}
	return fleet.Retry{Items: f.groups[f.group].items, Override: revision, Note: changed(&f.note, "")}
}

func (f *retryForm) bindings(m *Model) []binding {
	step := func(by int) func() tea.Cmd {
		return do(func() { f.list.Cursor = (f.list.Cursor + len(f.rows()) + by) % len(f.rows()) })
	}
	bindings := []binding{
		{keys: "enter", hint: "review", run: func() tea.Cmd { return f.confirm(m) }},
		{keys: "tab down", hint: "next", run: step(1)},
		{keys: "shift+tab up", run: step(-1)},
		{keys: "esc", hint: "cancel", run: do(func() { m.close(f) })},
	}
	if input := f.editor(); input != nil {
		return append(bindings, binding{keys: "ctrl+j alt+enter", run: do(func() { input.Insert("\n") })})
	}
	return append(bindings, binding{keys: "space right left", run: do(func() { f.group = (f.group + 1) % len(f.groups) })})
}

func (f *retryForm) confirm(m *Model) tea.Cmd {
	retry := f.retry()
	start := func() tea.Cmd {
		m.close(f)
		work := func() (string, error) {
			return "Running " + humanize.Plural(len(retry.Items), "item") + " again.", m.engine.RetryItems(m.ctx, f.sweepID, retry, nil)
		}
		return commit(m, "Starting", work, func(text string, err error) tea.Cmd {
			if f.fault = err; err != nil { // what was typed is not lost
				m.message = message{}
				m.open(f)
				return nil
			}
			return m.sayDone(text)
		})
	}
	check := func(context.Context) (fleet.Confirmation, error) { return m.engine.ConfirmRetry(f.sweepID, retry) }
	return await(m, "", check, func(ask fleet.Confirmation, err error) tea.Cmd {
		if f.fault = err; err == nil {
			d := confirmDialog("", ask)
			d.width, d.keys = retryWidth, askKeys("retry", start)
			m.open(d)
		}
		return nil
	})
}

const retryWidth = 100

func (f *retryForm) frame() (string, theme.Style, int) { return "Retry", theme.Accent, retryWidth }

func (f *retryForm) draw(s scene) []draw.Line {
	const labelWidth = 8
	rows := f.rows()
	lines := f.list.Draw(s.width, len(rows), func(i int) draw.Line {
		label := draw.Text(theme.Bold, rows[i].label).Fit(labelWidth)
		switch input := rows[i].input; {
		case input == nil:
			var labels []string
			for _, group := range f.groups {
				labels = append(labels, group.label)
			}
			return label.Then(choices(labels, labels[f.group]))
		case i == f.list.Cursor:
			return label.Then(input.Draw(s.width-draw.ListMargin-labelWidth, ""))
		default:
			return label.Add(theme.Text, input.Value())
		}
	})
	below := draw.Wrap(theme.Info, rows[f.list.Cursor].help, s.width)
	if f.fault != nil {
		below = draw.Wrap(theme.Danger, f.fault.Error(), s.width)
	}
	if input := f.editor(); input != nil && (len(input.Value()) > s.width-2*labelWidth || strings.Contains(input.Value(), "\n")) {
		below = slices.Concat(below, []draw.Line{nil}, draw.Wrap(theme.Muted, input.Value(), s.width))
	}
	return slices.Concat(lines, []draw.Line{nil}, below)
}

package sweeps

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/form"
	"fleettop/ui/kit"
)

const retryWidth = 100

// retryForm asks how some items are to run again.
type retryForm struct {
	form.Rows
	sweep  fleet.Ref
	before fleet.Override
	groups map[string][]int // the items, by the option that stands for them
	fault  error

	prompt, note, verify, model, items form.Row
}

func openRetry(h kit.Host, sweep *fleet.Sweep, index int) tea.Cmd {
	show := func(work fleet.ItemWork) kit.Dialog { return newRetryForm(sweep, index, work.Override) }
	return kit.Await(h, "", readWork(h, sweep, index), kit.OrSayThenOpen(h, show))
}

func newRetryForm(sweep *fleet.Sweep, index int, before fleet.Override) *retryForm {
	f := &retryForm{
		sweep:  sweep.Ref(),
		before: before,
		groups: map[string][]int{},
		prompt: form.Row{Label: "prompt", Multiline: true, Help: "Starts afresh with this brief"},
		note: form.Row{
			Label: "note", Multiline: true, Help: "Goes on in the worker's own session, with its work as it is",
		},
		verify: form.Row{
			Label: "verify", Multiline: true, Help: "Starts afresh, and checks the edit with this command",
		},
		model: form.Row{Label: "model", Help: "Starts afresh with this model"},
		items: form.Row{Label: "items", Help: "Which items run again; space changes it"},
	}
	f.addGroup("this item", []int{index})
	for _, word := range []string{string(fleet.ItemFailed), string(fleet.ItemUnchanged), string(fleet.Rejected)} {
		if items := itemsThatAre(sweep, word); len(items) > 0 {
			f.addGroup(fmt.Sprint(len(items), " ", word), items)
		}
	}
	f.prompt.Value.Set(before.Prompt)
	f.verify.Value.Set(before.Verify)
	f.model.Value.Set(before.Model)
	f.items.Value.Set(f.items.Options[0])
	f.All = []*form.Row{&f.prompt, &f.note, &f.verify, &f.model, &f.items}
	for _, row := range f.All {
		row.Main = true
	}
	f.Review = f.review
	f.Changed = func(kit.Host) tea.Cmd {
		f.fault = nil
		return nil
	}
	return f
}

func (f *retryForm) addGroup(option string, items []int) {
	f.items.Options = append(f.items.Options, option)
	f.groups[option] = items
}

// itemsThatAre lists those with a status or a verdict.
func itemsThatAre(sweep *fleet.Sweep, word string) (items []int) {
	for i := range sweep.Items {
		if item := &sweep.Items[i]; string(item.Status) == word || string(item.Review) == word {
			items = append(items, i)
		}
	}
	return items
}

func (f *retryForm) retry() fleet.Retry {
	changed := func(row *form.Row, before string) string {
		text := strings.TrimSpace(row.Value.Value())
		return kit.If(text != before, text)
	}
	override := fleet.Override{
		Prompt: changed(&f.prompt, f.before.Prompt),
		Verify: changed(&f.verify, f.before.Verify),
		Model:  changed(&f.model, f.before.Model),
	}
	return fleet.Retry{Items: f.groups[f.items.Value.Value()], Override: override, Note: changed(&f.note, "")}
}

func (f *retryForm) review(h kit.Host) tea.Cmd {
	request := kit.Request{Action: fleet.ActRetry.On(f.sweep), Yes: "retry", Width: retryWidth}
	request.Action.Retry = f.retry()
	request.Confirmed = func() { h.Close(f) }
	request.Failed = func(err error) { // what was typed is not lost
		f.fault = err
		h.Open(f)
	}
	return request.Start(h)
}

func (f *retryForm) Bindings(h kit.Host) []kit.Binding {
	cancel := kit.Fixed("esc").Does(func() { h.Close(f) }).As("cancel")
	return slices.Concat(f.Rows.Bindings(h), f.ChoiceBindings(h), []kit.Binding{cancel})
}

func (f *retryForm) Frame() kit.Frame {
	return kit.Frame{Title: "Retry", Style: theme.Accent, Width: retryWidth}
}

func (f *retryForm) Draw(s kit.Scene) string {
	const labelWidth = 8
	below := draw.Wrap(theme.Info, f.Current().Help, s.Width)
	if f.fault != nil {
		below = draw.Wrap(theme.Danger, f.fault.Error(), s.Width)
	}
	rows := f.Rows.Draw(s.Sized(s.Width, s.Height-len(below)-1), labelWidth)
	return s.Rows(slices.Concat(rows, []draw.Line{nil}, below)...)
}

// Package form is the dialog that plans and starts a sweep, and the rows that other forms share with it.
package form

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

var (
	keyLoad = kit.Key{Name: "load-form", Default: "ctrl+o", Help: "Fill the form from a TOML file"}
	keySave = kit.Key{Name: "save-form", Default: "ctrl+s", Help: "Save the form as a TOML file"}
)

// Keys lists the form's keys.
func Keys() kit.KeyGroup {
	keys := []kit.Key{keyReview, keyNext, keyPrevious, keyDown, keyUp, keyBreak, keyLoad, keySave}
	return kit.KeyGroup{Title: "Sweep form", Use: kit.InForm, Keys: keys}
}

// Draft keeps the form while it is closed. Its zero value is ready.
type Draft struct{ form *form }

// Open comes back to the form, if one was left. A new one begins on a machine.
func (d *Draft) Open(h kit.Host, machine string) tea.Cmd {
	if d.form == nil {
		s := spec.Default()
		s.Host = machine
		d.form = newForm(d, s, h.Snapshot().Machines())
	}
	h.Open(d.form)
	return d.form.refresh(h)
}

// Fill opens the form on a spec, in place of what it held.
func (d *Draft) Fill(h kit.Host, s spec.Spec) tea.Cmd {
	h.Close(d.form)
	machines := h.Snapshot().Machines()
	if s.Host != "" { // its commands and paths come from there, and are for there
		machines = []string{s.Host}
	}
	d.form = newForm(d, s, machines)
	return d.Open(h, s.Host)
}

// form fills in a sweep's spec, with a row for each of the spec's own fields.
type form struct {
	Rows
	draft   *Draft
	base    spec.Spec    // holds what has no row, such as a file's steps
	fields  []spec.Field // of each row
	fault   error        // why the last review was refused
	preview preview
}

func newForm(draft *Draft, s spec.Spec, machines []string) *form {
	defaults := spec.Default()
	isDefault := func(field spec.Field) bool { return field.Get(&s) == field.Get(&defaults) }
	var first, rest []spec.Field
	for _, field := range spec.Fields() {
		switch {
		case field.Name == "items" && len(s.Items) == 0, field.Name == "prompt" && len(s.Steps) > 0:
		case field.Basic || !isDefault(field):
			first = append(first, field)
		default:
			rest = append(rest, field)
		}
	}
	if !slices.Equal(machines, []string{""}) {
		s.Host = cmp.Or(s.Host, machines[0])
		first = append(first, spec.HostField(machines))
	}
	f := &form{draft: draft, base: s, fields: append(first, rest...)}
	for _, field := range f.fields {
		row := rowFor(field)
		row.Fresh = isDefault(field)
		row.Value.Set(field.Get(&s))
		f.All = append(f.All, row)
	}
	f.Review = f.review
	f.Changed = func(h kit.Host) tea.Cmd {
		f.fault = nil
		return f.refresh(h)
	}
	return f
}

func rowFor(field spec.Field) *Row {
	examples := map[string]string{"glob": "packages/*", "prompt": "Count uses of legacyClient() in {item}"}
	row := &Row{
		Label: field.Name, Help: field.Help(), Example: examples[field.Name], Options: field.Choices,
		Main: field.Basic, Multiline: field.Kind == spec.Prose || field.Kind == spec.List,
	}
	if field.Kind == spec.Toggle {
		row.Options = toggleOptions()
	}
	return row
}

func (f *form) spec() (spec.Spec, error) {
	s := f.base
	for i, field := range f.fields {
		if err := field.Set(&s, f.All[i].Value.Value()); err != nil {
			return s, err
		}
	}
	if s.ItemsFrom == "-" {
		return s, spec.Errorf("items-from", "standard input is the keyboard here; name a file")
	}
	return s, nil
}

func (f *form) Bindings(h kit.Host) []kit.Binding {
	save := func() {
		s, err := f.spec()
		h.Open(SaveDialog(h, func(context.Context) (spec.Spec, error) { return s, err }))
	}
	files := []kit.Binding{
		keyLoad.Does(func() { h.Open(f.draft.loadDialog(h)) }).As("load"),
		keySave.Does(save).As("save"),
	}
	leave := kit.Fixed("esc").Does(func() { h.Close(f) }).As("close")
	return slices.Concat(f.Rows.Bindings(h), files, f.ChoiceBindings(h), []kit.Binding{leave})
}

func (f *form) review(h kit.Host) tea.Cmd {
	s, err := f.spec()
	if err != nil {
		f.refuse(err)
		return nil
	}
	work := func(ctx context.Context) (spec.Plan, error) { return h.Launcher().PlanSweep(ctx, s) }
	return kit.Await(h, "Planning", work, func(plan spec.Plan, err error) tea.Cmd {
		if err != nil {
			f.refuse(err)
		} else {
			h.Open(f.planDialog(h, plan))
		}
		return nil
	})
}

// refuse shows a fault, with the cursor on the field at fault.
func (f *form) refuse(err error) {
	f.fault = err
	f.Select(fleet.AsError(err).Field)
}

func (f *form) Frame() kit.Frame {
	return kit.Frame{Title: "New sweep", Style: theme.Accent, Width: 110}
}

func (f *form) Draw(s kit.Scene) string {
	const labelWidth = 17
	previewLines := max(3, min(12, s.Height/3))
	title := draw.Text(theme.Bold, "Preview").Add(theme.Muted, " · nothing is spent yet")
	if steps := len(f.base.Steps); steps > 0 {
		title = title.Add(theme.Muted, " · "+strconv.Itoa(steps)+" steps from the file")
	}
	preview := f.preview.draw(s.Width)
	if f.fault != nil {
		preview = draw.Wrap(theme.Danger, f.fault.Error(), s.Width)
	}
	below := []draw.Line{nil, draw.Text(theme.Info, " "+f.Current().Help), draw.Rule(title, s.Width)}
	below = append(below, draw.Padded(draw.Head(preview, previewLines, s.Width), previewLines)...)
	rows := f.Rows.Draw(s.Sized(s.Width, s.Height-len(below)), labelWidth)
	return s.Rows(append(rows, below...)...)
}

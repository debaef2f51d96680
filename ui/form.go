package ui

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// sweepForm fills in a sweep's spec, with a row for each of the spec's own fields.
type sweepForm struct {
	base    spec.Spec // holds what has no row, such as a file's steps
	rows    []*formRow
	list    draw.List
	fault   error // why the last enter was refused
	preview preview
}

type formRow struct {
	spec.Field
	input draw.Input
	fresh bool // it holds a default, which typing replaces
}

func newSweepForm() *sweepForm { return formFor(spec.Default()) }

func formFor(s spec.Spec) *sweepForm {
	var basic, more []*formRow
	defaults := spec.Default()
	for _, field := range spec.Fields() {
		row := &formRow{Field: field}
		row.input.Set(field.Get(&s))
		row.fresh = field.Get(&s) == field.Get(&defaults)
		switch {
		case field.Name == "items" && len(s.Items) == 0, field.Name == "prompt" && len(s.Steps) > 0:
		case field.Basic || !row.fresh:
			basic = append(basic, row)
		default:
			more = append(more, row)
		}
	}
	f := &sweepForm{base: s, rows: append(basic, more...)}
	f.list.SetCount(len(f.rows))
	return f
}

// openForm comes back to the draft, if one was left.
func (m *Model) openForm() tea.Cmd {
	if m.form == nil {
		m.form = newSweepForm()
	}
	m.open(m.form)
	return m.form.refresh(m)
}

func (m *Model) fillForm(s spec.Spec) tea.Cmd {
	m.close(m.form)
	m.form = formFor(s)
	return m.openForm()
}

func (f *sweepForm) row() *formRow { return f.rows[f.list.Cursor] }

func (f *sweepForm) spec() (spec.Spec, error) {
	s := f.base
	for _, row := range f.rows {
		if err := row.Set(&s, row.input.Value()); err != nil {
			return s, err
		}
	}
	if s.ItemsFrom == "-" {
		return s, spec.Errorf("items-from", "standard input is the keyboard here; name a file")
	}
	return s, nil
}

func (f *sweepForm) editor() *draw.Input {
	if row := f.row(); row.options() == nil {
		return &row.input
	}
	return nil
}

func (r *formRow) options() []string {
	if r.Kind == spec.Toggle {
		return []string{"false", "true"}
	}
	return r.Choices
}

func (f *sweepForm) edited(m *Model) tea.Cmd {
	row, defaults := f.row(), spec.Default()
	if typed, appended := strings.CutPrefix(row.input.Value(), row.Get(&defaults)); row.fresh && appended {
		row.input.Set(typed)
	}
	row.fresh, f.fault = false, nil
	return f.refresh(m)
}

func (f *sweepForm) bindings(m *Model) []binding {
	return append(f.ownBindings(m), binding{keys: "esc", hint: "close", run: do(func() { m.close(f) })})
}

func (f *sweepForm) ownBindings(m *Model) []binding {
	row := f.row()
	step := func(by int) func() tea.Cmd {
		return do(func() { f.list.Cursor = (f.list.Cursor + len(f.rows) + by) % len(f.rows) })
	}
	choose := func(by int) func() tea.Cmd {
		return func() tea.Cmd {
			options := row.options()
			row.input.Set(options[(slices.Index(options, row.input.Value())+len(options)+by)%len(options)])
			row.fresh = false
			return f.edited(m)
		}
	}
	bindings := []binding{
		{keys: "enter", help: "Show the plan, which y then starts", hint: "review", run: func() tea.Cmd { return f.review(m) }},
		{keys: "tab down", help: "Next field", hint: "next", run: step(1)},
		{keys: "shift+tab up", help: "Previous field", run: step(-1)},
		{keys: "ctrl+j alt+enter", help: "Break the line in a prompt", why: unless(row.Kind == spec.Prose || row.Kind == spec.List, "That field takes one line."), run: func() tea.Cmd {
			row.input.Insert("\n")
			return f.edited(m)
		}},
		{keys: "ctrl+o", help: "Fill the form from a TOML file", hint: "load", run: do(func() { m.open(m.loadSpecDialog()) })},
		{keys: "ctrl+s", help: "Save the form as a TOML file", hint: "save", run: do(func() { m.open(m.saveSpecDialog(f.frozen())) })},
	}
	if row.options() != nil {
		bindings = append(bindings, binding{keys: "space right", hint: "change", run: choose(1)}, binding{keys: "left", run: choose(-1)})
	}
	return bindings
}

// frozen is the form's spec as it stands, for use off the drawing path.
func (f *sweepForm) frozen() func() (spec.Spec, error) {
	s, err := f.spec()
	return func() (spec.Spec, error) { return s, err }
}

func (f *sweepForm) review(m *Model) tea.Cmd {
	s, err := f.spec()
	if err != nil {
		f.refuse(err)
		return nil
	}
	return await(m, "Planning", func(ctx context.Context) (spec.Plan, error) { return m.engine.PlanSweep(ctx, s) }, func(plan spec.Plan, err error) tea.Cmd {
		if err != nil {
			f.refuse(err)
		} else {
			m.open(m.planDialog(plan))
		}
		return nil
	})
}

// refuse shows a fault, with the cursor on the field at fault.
func (f *sweepForm) refuse(err error) {
	f.fault = err
	if fault, inField := errors.AsType[*spec.Error](err); inField {
		if at := slices.IndexFunc(f.rows, func(r *formRow) bool { return r.Name == fault.Field }); at >= 0 {
			f.list.Cursor = at
		}
	}
}

func (f *sweepForm) frame() (string, theme.Style, int) { return "New sweep", theme.Accent, 110 }

func (f *sweepForm) draw(s scene) []draw.Line {
	const labelWidth = 17
	previewLines := max(3, min(12, s.height/3))
	height := max(1, min(len(f.rows), s.height-previewLines-3))
	rows := f.list.Draw(s.width, height, func(i int) draw.Line {
		row, style := f.rows[i], theme.Muted
		if row.Basic {
			style = theme.Bold
		}
		return draw.Text(style, row.Name).Fit(labelWidth).Then(row.draw(s.width-draw.ListMargin-labelWidth, i == f.list.Cursor))
	})
	help := draw.Text(theme.Info, " "+f.row().Help())
	title := draw.Text(theme.Bold, "Preview").Add(theme.Muted, " · nothing is spent yet")
	if steps := len(f.base.Steps); steps > 0 {
		title = title.Add(theme.Muted, " · "+strconv.Itoa(steps)+" steps from the file")
	}
	preview := f.preview.draw(s.width)
	if f.fault != nil {
		preview = draw.Wrap(theme.Danger, f.fault.Error(), s.width)
	}
	return slices.Concat(rows, []draw.Line{nil, help, draw.Rule(title, s.width)}, draw.Fill(draw.Head(preview, previewLines, s.width), s.width, previewLines))
}

func (r *formRow) draw(width int, focused bool) draw.Line {
	value := r.input.Value()
	switch {
	case r.Kind == spec.Toggle:
		return checkbox(value == "true")
	case r.Kind == spec.Choice:
		return choices(r.Choices, value)
	case focused:
		return r.input.Draw(width, map[string]string{"glob": "packages/*", "prompt": "Count uses of legacyClient() in {item}"}[r.Name])
	case r.fresh:
		return draw.Text(theme.Muted, value)
	}
	return draw.Text(theme.Text, value)
}

package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/theme"
	"fleettop/ui/draw"
)

// dialog is a box over the view that has the keyboard until it closes.
type dialog interface {
	bindings(m *Model) []binding
	// frame gives the title, the colour of the frame and the most width that the content wants.
	frame() (title string, style theme.Style, width int)
	draw(s scene) []draw.Line
}

const dialogWidth = 84

func (m *Model) open(d dialog) { m.dialogs = append(m.dialogs, d) }

func (m *Model) close(d dialog) {
	m.dialogs = slices.DeleteFunc(m.dialogs, func(open dialog) bool { return open == d })
}

func (m *Model) drawDialog(s scene) []draw.Line {
	top := m.dialogs[len(m.dialogs)-1]
	title, style, width := top.frame()
	width = min(width, s.width-draw.BoxMargin-2)
	lines := top.draw(s.sized(width, s.height-2))
	box := draw.Box{Title: draw.Text(style|theme.Bold, title), Foot: hints(m.bindings(), width-1), Style: style}
	lines = box.Around(lines[:min(len(lines), s.height-2)], width+draw.BoxMargin)
	return draw.Fill(draw.Hang(draw.Space(1), lines), width+draw.BoxMargin+2, len(lines))
}

// textDialog is text that scrolls, with any keys of its own.
type textDialog struct {
	title   string
	style   theme.Style
	width   int
	content func(s scene) []draw.Line
	keys    []binding // each closes the dialog first
	pager   draw.Pager
}

func (d *textDialog) frame() (string, theme.Style, int) { return d.title, d.style, d.width }

func (d *textDialog) draw(s scene) []draw.Line { return d.pager.Draw(d.content(s), s.height) }

func (d *textDialog) bindings(m *Model) []binding {
	var bindings []binding
	for _, b := range append(slices.Clip(d.keys), binding{keys: "esc q", hint: "close", run: do(func() {})}) {
		run := b.run
		b.run = func() tea.Cmd {
			m.close(d)
			return run()
		}
		bindings = append(bindings, b)
	}
	return append(bindings, moveBindings(&d.pager)...)
}

// factsDialog is a textDialog of labelled values.
func factsDialog(title string, labelWidth int, write func(s scene, f *facts)) *textDialog {
	return &textDialog{title: title, style: theme.Accent, width: dialogWidth + 16, content: func(s scene) []draw.Line {
		f := facts{width: s.width, label: labelWidth}
		write(s, &f)
		return f.lines
	}}
}

// askKeys are the keys of a question, which only y answers with yes.
func askKeys(yes string, run func() tea.Cmd) []binding {
	return []binding{
		{keys: "y Y", hint: yes, acts: true, run: run},
		{keys: "esc n N", hint: "cancel", run: do(func() {})},
	}
}

// promptDialog asks for one line of text.
type promptDialog struct {
	title, hint string
	above       func(s scene) []draw.Line
	keys        []binding
	submit      func(text string) (tea.Cmd, error)
	input       draw.Input
	err         error
}

func (d *promptDialog) frame() (string, theme.Style, int) { return d.title, theme.Accent, 70 }
func (d *promptDialog) editor() *draw.Input               { return &d.input }

func (d *promptDialog) edited(*Model) tea.Cmd {
	d.err = nil
	return nil
}

func (d *promptDialog) draw(s scene) []draw.Line {
	lines := append(d.above(s), nil, draw.Text(theme.Accent|theme.Bold, "› ").Then(d.input.Draw(s.width-2, d.hint)))
	if d.err != nil {
		lines = append(lines, draw.Wrap(theme.Danger, d.err.Error(), s.width)...)
	}
	return lines
}

func (d *promptDialog) bindings(m *Model) []binding {
	submit := binding{keys: "enter", hint: "ok", run: func() (cmd tea.Cmd) {
		if cmd, d.err = d.submit(d.input.Value()); d.err == nil {
			m.close(d)
		}
		return cmd
	}}
	return slices.Concat([]binding{submit}, d.keys, []binding{{keys: "esc", hint: "cancel", run: do(func() { m.close(d) })}})
}

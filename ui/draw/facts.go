package draw

import "fleettop/theme"

// Facts builds rows of labelled values, with the values lined up.
type Facts struct {
	Lines        []Line
	Width, Label int
}

// Room is the width of a value.
func (f *Facts) Room() int { return f.Width - f.Label }

// Block adds a value of several lines.
func (f *Facts) Block(label string, lines []Line) {
	f.Lines = append(f.Lines, Hang(Text(theme.Muted, label).Fit(f.Label), lines)...)
}

// Line adds a value, unless it is empty.
func (f *Facts) Line(label string, value Line) {
	if len(value) > 0 {
		f.Block(label, []Line{value.Clip(f.Room())})
	}
}

// Text adds a wrapped value, unless it is empty.
func (f *Facts) Text(label string, style theme.Style, value string) {
	f.Block(label, Wrap(style, value, f.Room()))
}

// Heading begins a section.
func (f *Facts) Heading(title string) {
	if len(f.Lines) > 0 {
		f.Lines = append(f.Lines, nil)
	}
	f.Lines = append(f.Lines, Rule(Text(theme.Bold, title), f.Width))
}

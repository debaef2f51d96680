package draw

import "fleettop/theme"

// List is a cursor in a run of rows, and the window on them that follows it.
type List struct {
	Cursor int
	Top    int
	count  int
	height int
}

// ListMargin is the width that a list's cursor and scroll bar take.
const ListMargin = 2

// SetCount says how many rows there are now.
func (l *List) SetCount(count int) {
	l.count = count
	l.Move(0)
}

// Move moves the cursor, and stops at either end.
func (l *List) Move(by int) { l.Cursor = max(0, min(l.Cursor+by, l.count-1)) }

// Page is how many rows a page key moves by.
func (l *List) Page() int { return max(1, l.height-1) }

// Click puts the cursor on a line of the window, and reports whether a row is there.
func (l *List) Click(y int) bool {
	if y < 0 || y >= l.height || l.Top+y >= l.count {
		return false
	}
	l.Cursor = l.Top + y
	return true
}

// Draw fills width by height, and calls row only for the rows in view.
func (l *List) Draw(width, height int, row func(index int) Line) []Line {
	l.height = max(height, 0)
	l.Top = max(0, min(max(l.Top, l.Cursor-height+1), l.Cursor, l.count-height))
	lines := make([]Line, l.height)
	for y := range lines {
		switch index := l.Top + y; {
		case index >= l.count:
			lines[y] = Space(width - 1)
		case index == l.Cursor:
			lines[y] = Text(theme.Accent, "▌").Then(row(index).Fit(width - ListMargin)).With(theme.Selected)
		default:
			lines[y] = Space(1).Then(row(index).Fit(width - ListMargin))
		}
		lines[y] = lines[y].Then(scrollBar(y, l.Top, height, l.count))
	}
	return lines
}

func scrollBar(y, top, height, count int) Line {
	if count > height {
		size := max(1, height*height/count)
		if start := top * (height - size) / (count - height); y >= start && y < start+size {
			return Text(theme.Muted, "│")
		}
	}
	return Space(1)
}

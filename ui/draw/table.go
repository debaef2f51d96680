package draw

import (
	"slices"

	"fleettop/theme"
)

// Column is one column of a table of T.
type Column[T any] struct {
	Title string
	Width int // the least that it takes
	Grow  int // its share of the width to spare
	Drop  int // when the table is too wide the highest goes first; 0 stays
	Right bool
	Cell  func(row T, width int) Line
}

// Table is the columns that fit a width.
type Table[T any] []Column[T]

// NewTable fits columns, one cell apart, to width.
func NewTable[T any](width int, columns ...Column[T]) Table[T] {
	for {
		spare := width + 1
		shares := 0
		least := 0
		for i, column := range columns {
			spare = spare - column.Width - 1
			shares = shares + column.Grow
			if column.Drop > columns[least].Drop {
				least = i
			}
		}
		if spare < 0 && columns[least].Drop > 0 {
			columns = slices.Delete(columns, least, least+1)
			continue
		}
		for i := range columns {
			if grow := columns[i].Grow; grow > 0 {
				extra := spare * grow / shares
				columns[i].Width += extra
				spare = spare - extra
				shares = shares - grow
			}
		}
		return columns
	}
}

// Header is the line of titles.
func (t Table[T]) Header() Line {
	return t.line(func(c Column[T]) Line { return Text(theme.Muted|theme.Bold, c.Title) })
}

// Row is the line for one row.
func (t Table[T]) Row(row T) Line {
	return t.line(func(c Column[T]) Line { return c.Cell(row, c.Width) })
}

func (t Table[T]) line(cell func(Column[T]) Line) Line {
	line := make(Line, 0, 4*len(t))
	for i, column := range t {
		line = append(line, Space(min(i, 1))...)
		if column.Right {
			line = append(line, cell(column).Right(column.Width)...)
		} else {
			line = append(line, cell(column).Fit(column.Width)...)
		}
	}
	return line
}

// Draw fills width by height with the header and, under it, a list of rows.
func (t Table[T]) Draw(list *List, width, height int, row func(index int) Line) []Line {
	return append([]Line{Space(1).Then(t.Header())}, list.Draw(width, height-1, row)...)
}

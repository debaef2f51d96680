// Package output prints tables, messages and JSON, so that no text in them is taken for a command.
package output

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"fleettop/internal/safetext"
)

// Table lines up text in columns by its width on screen, and keeps it from being taken as commands.
type Table struct {
	Align string // an l or an r for each column
	rows  [][]string
}

// Add adds a row.
func (t *Table) Add(cells ...string) {
	for i, cell := range cells {
		cells[i] = safetext.Line(cell)
	}
	t.rows = append(t.rows, cells)
}

// Print writes the rows. The last cell of a short row is free text, which widens no column.
func (t *Table) Print(w io.Writer) error {
	widths := make([]int, len(t.Align))
	for _, row := range t.rows {
		for i, cell := range row {
			if len(row) == len(widths) || i < len(row)-1 {
				widths[i] = max(widths[i], ansi.StringWidth(cell))
			}
		}
	}
	out := bufio.NewWriter(w)
	for _, row := range t.rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", max(0, widths[i]-ansi.StringWidth(cell)))
			if t.Align[i] == 'r' {
				cell = padding + cell
			} else {
				cell += padding
			}
			line.WriteString(cell + "  ")
		}
		_, _ = out.WriteString(strings.TrimRight(line.String(), " ") + "\n") // Flush reports a failure
	}
	return out.Flush()
}

// Shorten makes text safe and cuts it to a width.
func Shorten(text string, width int) string { return ansi.Truncate(safetext.Line(text), width, "…") }

// Say prints each message that is not empty.
func Say(w io.Writer, messages ...string) {
	for _, message := range messages {
		if message != "" {
			fmt.Fprintln(w, safetext.Block(message))
		}
	}
}

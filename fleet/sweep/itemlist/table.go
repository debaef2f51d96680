package itemlist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"fleettop/fleet/sweep/spec"
)

const maxColumns = 1000

var errTooWide = fmt.Errorf("it has more than %d columns, the most that a sweep takes", maxColumns)

// parseTable reads CSV or TSV. A list is taken for that if its file is named so, or its first
// line has the heading "item" or one that the sweep uses as a placeholder.
func parseTable(text, extension string, hints Hints) (list List, isTable bool, err error) {
	if strings.HasPrefix(text, "sep=") { // a spreadsheet's note of the separator
		_, text, _ = strings.Cut(text, "\n")
	}
	rows := tableReader(text, extension)
	header, err := nextRow(rows)
	for _, heading := range header {
		list.Columns = append(list.Columns, spec.ColumnName(heading))
	}
	named := extension == ".csv" || extension == ".tsv"
	headed := spec.NamesColumn(hints.Templates, list.Columns) ||
		slices.Contains(list.Columns, "item") && (named || len(header) > 1)
	wordy := !slices.ContainsFunc(header, isNoHeading)
	switch {
	case !named && !headed && wordy && len(header) > 1:
		return List{
			Warning: fmt.Sprintf("each whole line is an item; if the first is a header, use {%s} in the prompt",
				list.Columns[0]),
		}, false, nil
	case !named && !headed, errors.Is(err, io.EOF):
		return List{}, false, nil
	case err != nil:
		return List{}, true, err
	case len(header) > maxColumns:
		return List{}, true, errTooWide
	case headed, wordy && slices.ContainsFunc(list.Columns, isUsualHeading):
	case len(header) > 1 && wordy:
		return List{}, true, fmt.Errorf("its first row, %q, may be a header or an item; use a heading in the prompt, "+
			"as in {%s}, or add a header with the column item",
			strings.Join(header, ", "), list.Columns[0])
	case len(header) > 1:
		return List{}, true, fmt.Errorf(
			"its first row, %q, does not look like a header; add one that names the columns",
			strings.Join(header, ", "))
	case wordy:
		return List{}, true, fmt.Errorf(
			"its first row, %q, may be a header or an item; put the header item above the items", header[0])
	default: // one column of paths or the like, with no header
		list.Columns = []string{"item"}
		list.Rows = [][]string{header}
	}
	if err := list.readRows(rows); err != nil {
		return List{}, true, err
	}
	return list, true, list.nameItems()
}

func isNoHeading(cell string) bool {
	return cell != "" && (unicode.IsDigit([]rune(cell)[0]) || strings.ContainsAny(cell, `/\.:@`))
}

func isUsualHeading(name string) bool {
	usual := []string{
		"item", "path", "file", "filename", "file_name", "folder", "dir", "name", "url", "id", "package", "repo",
	}
	return slices.Contains(usual, strings.TrimSuffix(name, "s"))
}

// tableReader takes the separator that parts the first line most. Spreadsheets in much of Europe write semicolons.
func tableReader(text, extension string) *csv.Reader {
	first, _, _ := strings.Cut(strings.TrimLeft(text, " \n"), "\n")
	reader := csv.NewReader(strings.NewReader(text))
	if strings.Count(first, ";") > strings.Count(first, ",") {
		reader.Comma = ';'
	}
	if extension == ".tsv" || strings.Contains(first, "\t") {
		reader = tabReader(text)
	}
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = reader.Comma != '\t'
	return reader
}

// tabReader reads quotes as a spreadsheet writes them. Where they cannot be that, they are text, as most tools
// that write tabs mean them.
func tabReader(text string) *csv.Reader {
	open := func(text string) *csv.Reader {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = '\t'
		reader.FieldsPerRecord = -1
		return reader
	}
	if _, err := open(text).ReadAll(); err == nil {
		return open(text)
	}
	return open(`"` + strings.NewReplacer(`"`, `""`, "\t", "\"\t\"", "\n", "\"\n\"").Replace(text) + `"`)
}

// nextRow skips the rows that are empty, and the space around cells.
func nextRow(rows *csv.Reader) ([]string, error) {
	for {
		row, err := rows.Read()
		if err != nil {
			return nil, err
		}
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		if strings.Join(row, "") != "" {
			return row, nil
		}
	}
}

func (l *List) readRows(rows *csv.Reader) error {
	for len(l.Columns) > 1 && l.Columns[len(l.Columns)-1] == "" {
		l.Columns = l.Columns[:len(l.Columns)-1]
	}
	for width := len(l.Columns); len(l.Rows) <= spec.MaxItems; {
		row, err := nextRow(rows)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(row) < width || strings.Join(row[width:], "") != "" {
			line, _ := rows.FieldPos(0)
			return fmt.Errorf("line %d has %d values and the header has %d; make the header the first row, "+
				"and put quotes round a value that holds %q", line, len(row), width, rows.Comma)
		}
		l.Rows = append(l.Rows, row[:width])
	}
	return ErrTooMany
}

// nameItems takes the items from the column "item", or else the first that has a heading.
func (l *List) nameItems() error {
	for i, name := range l.Columns {
		switch {
		case name == "":
			l.Columns[i] = fmt.Sprint("column_", i+1)
		case name == "previous":
			return errors.New("{previous} is the last step's result, so no column can have that name; rename it")
		case slices.Contains(l.Columns[:i], name):
			return fmt.Errorf("two of its columns are named %s; rename one", name)
		}
	}
	at := slices.Index(l.Columns, "item")
	if at < 0 {
		at = max(0, slices.IndexFunc(l.Columns, func(name string) bool { return !strings.HasPrefix(name, "column_") }))
	}
	for i, row := range l.Rows {
		if strings.TrimSpace(row[at]) == "" {
			return fmt.Errorf("row %d has no %s, which names its item; fill it in, or remove the row",
				i+1, l.Columns[at])
		}
		l.Items = append(l.Items, row[at])
	}
	return nil
}

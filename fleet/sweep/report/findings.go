package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet/sweep/journal"
	"fleettop/internal/safetext"
)

func elementsOf(list json.RawMessage) (elements []json.RawMessage) {
	_ = json.Unmarshal(list, &elements) // it may be null, or missing
	return elements
}

func answered(job *journal.Job) bool { return job.Status.Answered() }

// findings writes each list in the results as one table, with a row for each element of every item's.
func (m *markdown) findings() {
	for _, list := range shapeOf(&m.State) {
		if !list.isList() {
			continue
		}
		fields := cmp.Or(list.Items, &property{}).shape().names()
		header := []string{"Item"}
		for _, name := range fields {
			header = append(header, safetext.Inline(name))
		}
		if len(fields) == 0 {
			header = append(header, safetext.Inline(list.name))
		}
		heading := "\n## All " + safetext.Inline(list.name) + "\n\n" + tableHead(header)
		m.each("", answered, func(item string, job *journal.Job) {
			for _, element := range elementsOf(journal.Fields(m.result(job))[list.name]) {
				m.printf("%s", heading)
				heading = ""
				m.row(append([]string{item}, findingCells(fields, element)...)...)
			}
		})
	}
}

// findingCells puts an element that its fields do not cover in the last cell, whole.
func findingCells(fields columns, element json.RawMessage) []string {
	cells, whole := fields.cells(element)
	if len(cells) == 0 {
		return []string{tableCell(journal.Text(element))}
	}
	row := make([]string, len(cells))
	for i, value := range cells {
		row[i] = tableCell(value.text)
	}
	if !whole {
		row[len(row)-1] += "<br>" + tableCell(string(element))
	}
	return row
}

// tally counts the values of one field that has a fixed set of them.
type tally struct {
	label  string
	values func(journal.Result) []json.RawMessage
	order  []json.RawMessage
	counts map[string]int
}

func talliesOf(fields shape) (tallies []tally) {
	add := func(label string, field property, values func(journal.Result) []json.RawMessage) {
		if len(field.Enum) > 0 {
			tallies = append(tallies, tally{label, values, field.Enum, map[string]int{}})
		}
	}
	for _, field := range fields {
		value := func(result journal.Result) json.RawMessage { return journal.Fields(result)[field.name] }
		add(field.name, field, func(result journal.Result) []json.RawMessage {
			return []json.RawMessage{value(result)}
		})
		if field.Items == nil {
			continue
		}
		add(field.name, *field.Items, func(result journal.Result) []json.RawMessage {
			return elementsOf(value(result))
		})
		for _, inner := range field.Items.shape() {
			add(field.name+" by "+inner.name, inner, func(result journal.Result) []json.RawMessage {
				elements := elementsOf(value(result))
				for i, element := range elements {
					elements[i] = journal.Fields(element)[inner.name]
				}
				return elements
			})
		}
	}
	return tallies
}

func (m *markdown) tallies() {
	tallies := talliesOf(shapeOf(&m.State))
	if len(tallies) == 0 {
		return
	}
	m.each("", answered, func(_ string, job *journal.Job) {
		result := m.result(job)
		for _, each := range tallies {
			isMissing := func(value json.RawMessage) bool { return value == nil }
			for _, value := range slices.DeleteFunc(each.values(result), isMissing) {
				each.counts[journal.Text(value)]++
			}
		}
	})
	for _, each := range tallies {
		var parts []string
		for _, value := range each.order {
			parts = append(parts,
				fmt.Sprint(each.counts[journal.Text(value)], " ", safetext.Inline(journal.Text(value))))
		}
		m.printf("- Tally of %s: %s\n", safetext.Inline(each.label), strings.Join(parts, ", "))
	}
}

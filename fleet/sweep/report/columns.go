package report

import (
	"encoding/json"
	"slices"
	"strings"

	"fleettop/fleet/sweep/journal"
)

// columns are the fields of a structured result, in its schema's order. Text has none.
type columns []string

func columnsOf(s *journal.State) columns {
	var schema struct {
		Properties json.RawMessage `json:"properties"`
	}
	_ = json.Unmarshal([]byte(s.Plan.Workers[len(s.Plan.Workers)-1].Schema), &schema) // none means text
	var names columns
	decoder := json.NewDecoder(strings.NewReader(string(schema.Properties)))
	for _, err := decoder.Token(); err == nil && decoder.More(); err = decoder.Decode(new(json.RawMessage)) {
		token, _ := decoder.Token()
		name, _ := token.(string)
		names = append(names, name)
	}
	return names
}

// cell is one field of a result.
type cell struct {
	text   string
	number bool
}

// cells returns a result's value for each column, and whether those are all that it holds.
func (c columns) cells(result journal.Result) (cells []cell, whole bool) {
	fields := journal.Fields(result)
	for _, name := range c {
		value := fields[name]
		cells = append(cells, cell{journal.Text(value), len(value) > 0 && strings.Contains("-0123456789", string(value[:1]))})
	}
	for name := range fields {
		if !slices.Contains(c, name) {
			return cells, false
		}
	}
	return cells, len(c) > 0
}

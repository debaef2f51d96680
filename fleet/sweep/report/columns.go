package report

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"fleettop/fleet/sweep/journal"
)

// columns are the fields of a structured result, in its schema's order. Text has none.
type columns []string

// property is what a schema says of one field.
type property struct {
	name       string
	Type       json.RawMessage   `json:"type"`
	Enum       []json.RawMessage `json:"enum"`
	Items      *property         `json:"items"`
	Properties json.RawMessage   `json:"properties"`
}

func (p property) isList() bool { return strings.Contains(string(p.Type), "array") }

// shape is the fields of an object, in its schema's order.
type shape []property

func (p property) shape() (fields shape) {
	_ = jx.DecodeBytes(p.Properties).Obj(func(d *jx.Decoder, name string) error { // with none, it has no fields
		text, err := d.Raw()
		field := property{name: name}
		_ = json.Unmarshal(text, &field) // a part in another form says nothing of use
		fields = append(fields, field)
		return err
	})
	return fields
}

func shapeOf(s *journal.State) shape {
	var schema property
	_ = json.Unmarshal([]byte(s.Plan.Workers[len(s.Plan.Workers)-1].Schema), &schema) // none means text
	return schema.shape()
}

func (s shape) names() (names columns) {
	for _, field := range s {
		names = append(names, field.name)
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
		cells = append(cells,
			cell{journal.Text(value), len(value) > 0 && strings.Contains("-0123456789", string(value[:1]))})
	}
	for name := range fields {
		if !slices.Contains(c, name) {
			return cells, false
		}
	}
	return cells, len(c) > 0
}

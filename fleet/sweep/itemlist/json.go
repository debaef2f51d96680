package itemlist

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"fleettop/fleet/sweep/spec"
	"fleettop/internal/plainjson"
)

// parseJSON reads an array, or an object on each line. Names such as [id].tsx only begin like JSON.
func parseJSON(text, extension string, hints Hints) (list List, isJSON bool, err error) {
	named := extension == ".json" || extension == ".jsonl" || extension == ".ndjson"
	if !named && !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return List{}, false, nil
	}
	values, err := jsonValues(text)
	if err != nil {
		start := strings.Join(strings.Fields(text[:min(len(text), 100)]), "")
		firstLine, _, _ := strings.Cut(text, "\n")
		meant := named || len(strings.TrimSpace(firstLine)) == 1 || strings.HasPrefix(start, `["`) ||
			strings.HasPrefix(start, `[{`) || strings.HasPrefix(start, `{"`)
		return List{}, meant, fmt.Errorf("it is not valid JSON: %w", err)
	}
	if len(values) == 1 && values[0][0] == '[' {
		_ = json.Unmarshal(slices.Clone(values[0]), &values) // it has just parsed
	} else if len(values) == 1 && values[0][0] == '{' && wrapsList(text, extension) {
		return List{}, true, errors.New("it is one JSON object; give the array of items itself, as with jq .items")
	}
	if len(values) > spec.MaxItems {
		return List{}, true, ErrTooMany
	}
	if len(values) > 0 && values[0][0] == '{' {
		list, err = parseObjects(values, hints)
		return list, true, err
	}
	for i, value := range values {
		if strings.Contains("{[n", string(value[:1])) {
			return List{}, true, fmt.Errorf("element %d of its JSON is %.40s; give all strings, or all objects",
				i+1, value)
		}
		if item := plainjson.Text(value); strings.TrimSpace(item) != "" {
			list.Items = append(list.Items, item)
		}
	}
	return list, true, nil
}

// wrapsList tells a document from the one line of a list of objects.
func wrapsList(object, extension string) bool {
	return extension == ".json" || strings.Contains(object, "\n") ||
		strings.Contains(strings.ReplaceAll(object, " ", ""), `":[`)
}

func jsonValues(text string) (values []json.RawMessage, err error) {
	for decoder := json.NewDecoder(strings.NewReader(text)); len(values) <= spec.MaxItems; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// parseObjects makes a column of each key. If the sweep names none, each object is an item as it stands.
func parseObjects(objects []json.RawMessage, hints Hints) (List, error) {
	var list List
	for i, object := range objects {
		row := make([]string, len(list.Columns))
		err := jx.DecodeBytes(object).Obj(func(d *jx.Decoder, key string) error {
			value, err := d.Raw()
			at := slices.Index(list.Columns, spec.ColumnName(key))
			if at < 0 {
				at = len(row)
				list.Columns = append(list.Columns, spec.ColumnName(key))
				row = append(row, "")
			}
			if len(row) > maxColumns {
				return errTooWide
			}
			if value.Type() != jx.Null {
				row[at] = plainjson.Text(json.RawMessage(strings.TrimSpace(value.String())))
			}
			return err
		})
		if err != nil {
			return List{}, fmt.Errorf("element %d of its JSON is no object like the first: %w", i+1, err)
		}
		list.Rows = append(list.Rows, row)
	}
	if spec.NamesColumn(hints.Templates, list.Columns) || slices.Contains(list.Columns, "item") {
		for i, row := range list.Rows {
			list.Rows[i] = append(row, make([]string, len(list.Columns)-len(row))...)
		}
		return list, list.nameItems()
	}
	var whole List
	for _, object := range objects {
		line, _ := plainjson.Marshal(object) // it has just parsed
		whole.Items = append(whole.Items, string(line))
	}
	return whole, nil
}

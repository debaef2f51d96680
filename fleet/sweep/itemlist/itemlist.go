// Package itemlist reads a sweep's items from a list as people have them: lines, NUL-ended names,
// JSON, or a table with a header. It refuses what could be read in two ways.
package itemlist

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"fleettop/fleet/sweep/spec"
	"fleettop/internal/textfile"
)

const maxBytes = 64 << 20

// ErrTooMany refuses a list that is over the limit.
var ErrTooMany = fmt.Errorf("there are more than %d items, the most that a sweep takes; split them over several sweeps",
	spec.MaxItems)

// List is the items and, if they came as a table, each one's value in each column.
type List struct {
	Items   []string
	Columns []string
	Rows    [][]string
	Warning string
}

// Hints are what is known of a list beside its bytes.
type Hints struct {
	Name      string // of its file, if it has one
	Null      bool
	Dir       string // which its paths are relative to
	Templates string // the prompts and commands, whose placeholders may name its columns
}

// ReadAll reads a list's bytes, up to the limit.
func ReadAll(list io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(list, maxBytes+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("the list is over %d MB, the most that a sweep takes; split it over several sweeps",
			maxBytes>>20)
	}
	return data, err
}

// Parse reads a list.
func Parse(data []byte, hints Hints) (List, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return List{}, err
	}
	text := string(data)
	if hints.Null || bytes.IndexByte(data, 0) >= 0 {
		return parseNullEnded(text, hints.Null)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	extension := strings.ToLower(filepath.Ext(hints.Name))
	if list, isJSON, err := parseJSON(strings.TrimSpace(text), extension, hints); isJSON {
		return list, err
	}
	list, isTable, err := parseTable(text, extension, hints)
	if isTable {
		return list, err
	}
	list.Items, err = parseLines(text, hints.Dir)
	return list, err
}

func parseNullEnded(text string, declared bool) (List, error) {
	nulls := strings.Count(text, "\x00")
	switch {
	case declared && nulls == 0 && strings.Contains(strings.TrimSpace(text), "\n"):
		return List{}, errors.New("it has lines and no NUL; leave out --null")
	case declared:
	case 3*nulls > len(text):
		return List{}, errors.New(
			"it looks like UTF-16 with no byte-order mark; save it as UTF-8, or give --null if its items end in NUL")
	case !strings.HasSuffix(text, "\x00"):
		return List{}, errors.New(
			"it has NUL bytes and does not end in one; save it as UTF-8, or give --null if they part its items")
	}
	if nulls > 2*spec.MaxItems {
		return List{}, ErrTooMany
	}
	text = strings.TrimSuffix(text, "\x00\n")
	return List{Items: strings.FieldsFunc(text, func(r rune) bool { return r == 0 })}, nil
}

func parseLines(text, dir string) (items []string, err error) {
	for line := range strings.Lines(text) {
		// Lists that were joined with cat have a byte-order mark in the middle.
		if item := strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); item != "" {
			items = append(items, unquoteGit(item, dir))
		}
		if len(items) > spec.MaxItems {
			return nil, ErrTooMany
		}
	}
	return items, nil
}

// unquoteGit undoes git's quoting of a path. Other text in quotes is left as it is.
func unquoteGit(item, dir string) string {
	if item[0] != '"' {
		return item
	}
	name, err := strconv.Unquote(item)
	if err != nil || name == "" {
		return item
	}
	_, missing := os.Lstat(filepath.Join(dir, name))
	if hasOctal := strings.Contains(item, `\3`) || strings.Contains(item, `\2`); missing == nil || hasOctal {
		return name
	}
	return item
}

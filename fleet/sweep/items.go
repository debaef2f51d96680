package sweep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"fleettop/fleet/sweep/child"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/textfile"
)

const maxListBytes = 64 << 20

var errTooMany = fmt.Errorf("there are more than %d items, the most that a sweep takes; split them over several sweeps", spec.MaxItems)

// ReadItems reads one item a line, without the space around it. Blank lines are skipped.
func ReadItems(list io.Reader) ([]string, error) {
	data, err := io.ReadAll(io.LimitReader(list, maxListBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxListBytes {
		return nil, fmt.Errorf("the list is over %d MB, the most that a sweep takes; split it over several sweeps", maxListBytes>>20)
	}
	if data, err = textfile.Decode(data); err != nil {
		return nil, err
	}
	var items []string
	for line := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r == '\n' || r == '\r' || r == 0 }) {
		// Lists that were joined with cat have a byte-order mark in the middle.
		if item := strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff")); item != "" {
			items = append(items, item)
		}
		if len(items) > spec.MaxItems {
			return nil, errTooMany
		}
	}
	return items, nil
}

// findItems returns the items that a spec names, and the field that names them.
func findItems(ctx context.Context, s spec.Spec, dir string) (items []string, field string, err error) {
	switch {
	case s.Glob != "":
		items, err = globItems(ctx, s.Glob, dir)
		return items, "glob", err
	case s.ItemsCommand != "":
		items, err = commandItems(ctx, s.ItemsCommand, dir)
		return items, "items-command", err
	case s.ItemsFrom == "-":
		return nil, "items-from", errors.New("only `fleettop sweep run` can read standard input; name a file")
	case s.ItemsFrom != "":
		file, err := os.Open(Resolve(dir, s.ItemsFrom))
		if err != nil {
			return nil, "items-from", err
		}
		defer file.Close()
		items, err = ReadItems(file)
		return items, "items-from", err
	}
	return s.Items, "items", nil
}

// globItems matches as a shell does: * and ** pass over names that start with a dot.
func globItems(ctx context.Context, glob, dir string) ([]string, error) {
	dirsOnly := strings.HasSuffix(glob, "/")
	base, pattern := doublestar.SplitPattern(filepath.Clean(expandHome(glob)))
	options := []doublestar.GlobOption{doublestar.WithNoHidden()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow()) // links can make a loop
	}
	var items []string
	top := Resolve(dir, base)
	err := doublestar.GlobWalk(os.DirFS(top), pattern, func(match string, _ fs.DirEntry) error {
		if match != "." && (!dirsOnly || isDir(filepath.Join(top, match))) {
			items = append(items, filepath.Join(base, match))
		}
		if len(items) > spec.MaxItems {
			return errTooMany
		}
		return ctx.Err()
	}, options...)
	switch {
	case errors.Is(err, doublestar.ErrBadPattern):
		return nil, fmt.Errorf(`%q has a [ or { that is not closed; write \[ or \{ for the character itself`, glob)
	case err == nil && len(items) == 0:
		return nil, fmt.Errorf("%q matches nothing in %s; check the pattern and the folder (** matches at any depth)", glob, dir)
	}
	slices.Sort(items)
	return items, err
}

func commandItems(ctx context.Context, command, dir string) ([]string, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := child.Shell(ctx, dir, command)
	// Otherwise git writes a path that is not ASCII in quotes and octal.
	if os.Getenv("GIT_CONFIG_COUNT") == "" {
		cmd.Env = append(cmd.Environ(), "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.quotePath", "GIT_CONFIG_VALUE_0=false")
	}
	var stderr child.Tail
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	wait, err := child.Start(cmd)
	if err != nil {
		return nil, err
	}
	items, err := ReadItems(out)
	if err != nil {
		stop()
	}
	if failure := wait(); failure != nil && err == nil {
		return nil, fmt.Errorf("`%s` failed, so its list may not be whole: %s", command, stderr.Explain(failure))
	}
	return items, err
}

// distinct drops the repeats of an item, and returns those that were repeated.
func distinct(items []string) (unique, repeated []string, err error) {
	if len(items) == 0 {
		return nil, nil, errors.New("it gives no items; there should be one on each line")
	} else if len(items) > spec.MaxItems {
		return nil, nil, errTooMany
	}
	times := make(map[string]int, len(items))
	for i, item := range items {
		if !utf8.ValidString(item) {
			return nil, nil, fmt.Errorf("item %d, %q, is not UTF-8 text; save the list as UTF-8", i+1, item)
		}
		times[item]++
		switch times[item] {
		case 1:
			unique = append(unique, item)
		case 2:
			repeated = append(repeated, item)
		}
	}
	return unique, repeated, nil
}

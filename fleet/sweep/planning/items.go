package planning

import (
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
	"fleettop/fleet/sweep/itemlist"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/paths"
)

// findItems returns the items that a spec names, and the field that names them. templates are its prompts and commands.
func findItems(ctx context.Context, s spec.Spec, dir, templates string) (list itemlist.List, field string, err error) {
	var data []byte
	switch {
	case s.Glob != "":
		list.Items, err = globItems(ctx, s.Glob, dir)
		return list, "glob", err
	case s.ItemsCommand != "":
		field = "items-command"
		data, err = commandOutput(ctx, s.ItemsCommand, dir)
	case s.ItemsFrom == "-" && s.Stdin == nil:
		return list, "items-from", errors.New("only `fleettop sweep run` can read standard input; name a file")
	case s.ItemsFrom == "-":
		field = "items-from"
		data = s.Stdin
	case s.ItemsFrom != "":
		field = "items-from"
		data, err = ReadList(ctx, func() (io.ReadCloser, error) { return os.Open(paths.Resolve(dir, s.ItemsFrom)) })
	default:
		return itemlist.List{Items: s.Items}, "items", nil
	}
	if err == nil {
		list, err = itemlist.Parse(data,
			itemlist.Hints{Name: s.ItemsFrom, Null: s.Null, Dir: dir, Templates: templates})
	}
	return list, field, err
}

// ReadList reads a list until ctx ends. A terminal or a pipe can keep both opening and reading waiting for ever.
func ReadList(ctx context.Context, open func() (io.ReadCloser, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		list, err := open()
		if err == nil {
			defer list.Close()
			data, err = itemlist.ReadAll(list)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// globItems matches as a shell does: * and ** pass over names that start with a dot.
func globItems(ctx context.Context, glob, dir string) ([]string, error) {
	dirsOnly := strings.HasSuffix(glob, "/")
	base, pattern := doublestar.SplitPattern(filepath.Clean(paths.ExpandHome(glob)))
	options := []doublestar.GlobOption{doublestar.WithNoHidden()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow()) // links can make a loop
	}
	var items []string
	top := paths.Resolve(dir, base)
	err := doublestar.GlobWalk(os.DirFS(top), pattern, func(match string, _ fs.DirEntry) error {
		if match != "." && (!dirsOnly || paths.IsDir(filepath.Join(top, match))) {
			items = append(items, filepath.Join(base, match))
		}
		if len(items) > spec.MaxItems {
			return itemlist.ErrTooMany
		}
		return ctx.Err()
	}, options...)
	switch {
	case errors.Is(err, doublestar.ErrBadPattern):
		return nil, fmt.Errorf(`%q has a [ or { that is not closed; write \[ or \{ for the character itself`, glob)
	case err == nil && len(items) == 0:
		return nil, fmt.Errorf("%q matches nothing in %s; check the pattern and the folder (** matches at any depth)",
			glob, dir)
	}
	slices.Sort(items)
	return items, err
}

func commandOutput(ctx context.Context, command, dir string) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := child.Shell(ctx, dir, command)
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
	data, err := ReadList(ctx, func() (io.ReadCloser, error) { return io.NopCloser(out), nil })
	if err != nil {
		stop()
	}
	if failure := wait(); failure != nil && err == nil {
		return nil, fmt.Errorf("`%s` failed, so its list may not be whole: %s", command, stderr.Explain(failure))
	}
	return data, err
}

// distinct drops the repeats of an item or, in a table, of a row, and returns the items that were repeated.
func distinct(list itemlist.List) (unique itemlist.List, repeated []string, err error) {
	if len(list.Items) == 0 {
		return unique, nil, errors.New("it gives no items; there should be one on each line")
	} else if len(list.Items) > spec.MaxItems {
		return unique, nil, itemlist.ErrTooMany
	}
	unique.Columns = list.Columns
	times := make(map[string]int, len(list.Items))
	for i, item := range list.Items {
		whole := item
		if list.Rows != nil {
			whole = strings.Join(list.Rows[i], "\t")
		}
		if !utf8.ValidString(whole) || strings.Contains(whole, "\x00") {
			return unique, nil, fmt.Errorf("item %d, %q, is not UTF-8 text; save the list as UTF-8", i+1, whole)
		}
		times[whole]++
		switch times[whole] {
		case 1:
			unique.Items = append(unique.Items, item)
			if list.Rows != nil {
				unique.Rows = append(unique.Rows, list.Rows[i])
			}
		case 2:
			repeated = append(repeated, item)
		}
	}
	return unique, repeated, nil
}

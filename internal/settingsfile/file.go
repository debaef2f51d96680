// Package settingsfile edits a Claude Code settings file in place, changing nothing but what was asked.
package settingsfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tailscale/hujson"

	"fleettop/internal/atomicfile"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	maxLinks      = 40
)

// File is a parsed settings file.
type File struct {
	Original []byte // as it was read; nil if there was no file

	path    string
	bom     bool
	newline string
	indent  string // of one level; empty if the file is on one line
	root    hujson.Value
}

// Open reads a settings file. One that is missing or blank has no settings.
func Open(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	f := &File{Original: data, path: path, newline: "\n", indent: "  "}
	text, bom := bytes.CutPrefix(data, []byte(byteOrderMark))
	f.bom = bom
	if bytes.Contains(text, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}" + f.newline)
	}
	// hujson allows comments and trailing commas, for which Claude Code would ignore the whole file.
	var fault *json.SyntaxError
	if errors.As(json.Unmarshal(text, new(json.RawMessage)), &fault) {
		before := text[:max(0, fault.Offset-1)]
		line := 1 + bytes.Count(before, []byte("\n"))
		column := len(before) - bytes.LastIndexByte(before, '\n')
		return nil, f.refuse(fmt.Sprintf("is not valid JSON at line %d, column %d (%v)", line, column, fault))
	}
	if f.root, err = hujson.Parse(bytes.Clone(text)); err != nil {
		return nil, f.refuse(fmt.Sprintf("does not parse (%v)", err))
	}
	top, ok := f.root.Value.(*hujson.Object)
	if !ok {
		return nil, f.refuse("does not hold a JSON object")
	}
	if len(top.Members) > 0 {
		lead := top.Members[0].Name.BeforeExtra
		f.indent = ""
		if at := bytes.LastIndexByte(lead, '\n'); at >= 0 {
			f.indent = string(lead[at+1:])
		}
	}
	return f, nil
}

func (f *File) refuse(fault string) error {
	return fmt.Errorf("%s %s, so it was left untouched; correct it and try again", f.path, fault)
}

// Bytes returns the file's content with the edits so far.
func (f *File) Bytes() []byte {
	if f.bom {
		return append([]byte(byteOrderMark), f.root.Pack()...)
	}
	return f.root.Pack()
}

// Save writes the edits, if there are any.
func (f *File) Save() error {
	if data := f.Bytes(); !bytes.Equal(data, f.Original) {
		return Write(f.path, data)
	}
	return nil
}

// Write replaces a settings file's content atomically, through any symlinks and keeping its mode.
// Nil data removes the file, and leaves a link to it in place.
func Write(path string, data []byte) error {
	target := followLinks(path)
	if data == nil {
		return os.Remove(target)
	}
	mode := atomicfile.Private
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode().Perm()
	}
	if err := atomicfile.Write(target, data, mode); err != nil {
		return fmt.Errorf("cannot write %s, so it is unchanged; check its folder's permissions and the free space: %w",
			target, err)
	}
	return nil
}

// followLinks is filepath.EvalSymlinks for a link whose target need not exist yet.
func followLinks(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

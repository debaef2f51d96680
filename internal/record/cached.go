package record

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"fleettop/internal/descriptors"
)

// Cached holds what was made from a file, for as long as the file stays the same.
type Cached[T any] struct {
	filled bool
	info   fs.FileInfo // nil for a missing file
	value  T
	err    error
}

// Get returns what read makes of the file, calling it only if the file has changed.
func (c *Cached[T]) Get(path string, read func(path string) (T, error)) (T, error) {
	info, _ := os.Stat(path)
	if !c.filled || !same(info, c.info) {
		value, err := read(path)
		if c.filled && descriptors.Exhausted(err) { // it is read again the next time
			return c.value, c.err
		}
		*c = Cached[T]{filled: !descriptors.Exhausted(err), info: info, value: value, err: err}
	}
	return c.value, c.err
}

func same(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// Folder reads the records in a folder, decoding only those that changed since the last time.
type Folder[T any] struct{ files map[string]*Cached[T] }

// Read returns the records in the order of their names, and the paths of those that cannot be read.
func (f *Folder[T]) Read(dir string) (records []T, damaged []string) {
	listed := Names(dir)
	slices.Sort(listed)
	files := make(map[string]*Cached[T], len(listed))
	for _, name := range listed {
		file := f.files[name]
		if file == nil {
			file = &Cached[T]{}
		}
		files[name] = file
		path := filepath.Join(dir, name)
		if record, err := file.Get(path, Read[T]); err == nil {
			records = append(records, record)
		} else if !errors.Is(err, fs.ErrNotExist) {
			damaged = append(damaged, path)
		}
	}
	f.files = files
	return records, damaged
}

// ReadFolder is Folder.Read for a folder that is read once.
func ReadFolder[T any](dir string) []T {
	records, _ := new(Folder[T]).Read(dir)
	return records
}

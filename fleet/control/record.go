package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fleettop/internal/atomicfile"
)

const formatVersion = 1

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

func encodeRecord[T any](value T) ([]byte, error) {
	data, err := json.Marshal(envelope[T]{formatVersion, value})
	return append(data, '\n'), err
}

func decodeRecord[T any](data []byte) (T, error) {
	var record envelope[T]
	err := json.Unmarshal(data, &record)
	if err == nil && record.Version != formatVersion {
		err = fmt.Errorf("it has format version %d, and this fleettop reads version %d", record.Version, formatVersion)
	}
	return record.Data, err
}

func readRecord[T any](path string) (T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return *new(T), err
	}
	return decodeRecord[T](data)
}

// writeRecord does not wait for the disk: a kill must be quick, and a power cut stops the agents too.
func writeRecord[T any](path string, value T) error {
	return writeRecordWith(atomicfile.WriteVolatile, path, value)
}

// keepRecord is writeRecord for what must outlast a power cut.
func keepRecord[T any](path string, value T) error {
	return writeRecordWith(atomicfile.Write, path, value)
}

func writeRecordWith[T any](write func(string, []byte, fs.FileMode) error, path string, value T) error {
	data, err := encodeRecord(value)
	if err != nil {
		return err
	}
	return write(path, data, atomicfile.Private)
}

// fileName makes an id safe as part of a file's name. It never holds a comma or starts with a dot.
func fileName(id string) string { return strings.ReplaceAll(url.QueryEscape(id), ".", "%2E") }

// names lists a folder, without the temporary files of writes in progress.
func names(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	all, _ := folder.Readdirnames(0)
	return slices.DeleteFunc(all, func(name string) bool { return name[0] == '.' })
}

// cached holds what was made from a file, for as long as the file stays the same.
type cached[T any] struct {
	filled bool
	info   fs.FileInfo // nil for a missing file
	value  T
	err    error
}

func (c *cached[T]) get(path string, read func(path string) (T, error)) (T, error) {
	info, _ := os.Stat(path)
	same := info == nil && c.info == nil ||
		info != nil && c.info != nil && os.SameFile(info, c.info) && info.Size() == c.info.Size() && info.ModTime().Equal(c.info.ModTime())
	if !c.filled || !same {
		c.filled, c.info = true, info
		c.value, c.err = read(path)
	}
	return c.value, c.err
}

// folder reads the records in a folder, decoding only those that changed since the last time.
type folder[T any] struct{ files map[string]*cached[T] }

func (f *folder[T]) read(dir string) (records []T, damaged []string) {
	listed := names(dir)
	slices.Sort(listed)
	files := make(map[string]*cached[T], len(listed))
	for _, name := range listed {
		file := f.files[name]
		if file == nil {
			file = &cached[T]{}
		}
		files[name] = file
		path := filepath.Join(dir, name)
		if record, err := file.get(path, readRecord[T]); err == nil {
			records = append(records, record)
		} else if !errors.Is(err, fs.ErrNotExist) {
			damaged = append(damaged, path)
		}
	}
	f.files = files
	return records, damaged
}

func readFolder[T any](dir string) []T {
	records, _ := new(folder[T]).read(dir)
	return records
}

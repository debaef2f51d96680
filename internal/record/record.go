// Package record stores values as small JSON files with a format version.
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"

	"fleettop/internal/atomicfile"
	"fleettop/internal/descriptors"
)

const formatVersion = 1

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Encode returns a value as one line.
func Encode[T any](value T) ([]byte, error) {
	data, err := json.Marshal(envelope[T]{formatVersion, value})
	return append(data, '\n'), err
}

// Decode reads what Encode wrote.
func Decode[T any](data []byte) (T, error) {
	var record envelope[T]
	err := json.Unmarshal(data, &record)
	if err == nil && record.Version != formatVersion {
		err = fmt.Errorf("it has format version %d, and this fleettop reads version %d", record.Version, formatVersion)
	}
	return record.Data, err
}

// Read reads the record in a file.
func Read[T any](path string) (T, error) {
	data, err := descriptors.ReadFile(path)
	if err != nil {
		return *new(T), err
	}
	return Decode[T](data)
}

// Write does not wait for the disk: a kill must be quick, and a power cut stops the agents too.
func Write[T any](path string, value T) error {
	return writeWith(atomicfile.WriteVolatile, path, value)
}

// Keep is Write for what must outlast a power cut.
func Keep[T any](path string, value T) error { return writeWith(atomicfile.Write, path, value) }

func writeWith[T any](write func(string, []byte, fs.FileMode) error, path string, value T) error {
	data, err := Encode(value)
	if err != nil {
		return err
	}
	return write(path, data, atomicfile.Private)
}

// Remove deletes a file that need not exist.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// FileName makes an id safe as part of a file's name. It never holds a comma or starts with a dot.
func FileName(id string) string { return strings.ReplaceAll(url.QueryEscape(id), ".", "%2E") }

// Names lists a folder, without the temporary files of writes in progress.
func Names(dir string) []string {
	folder, err := descriptors.OpenFile(dir, os.O_RDONLY, 0)
	if err != nil {
		return nil
	}
	defer folder.Close()
	all, _ := folder.Readdirnames(0)
	return slices.DeleteFunc(all, func(name string) bool { return name[0] == '.' })
}

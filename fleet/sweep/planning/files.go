package planning

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"fleettop/fleet/sweep/spec"
	"fleettop/internal/textfile"
)

func readText(path string) (string, error) {
	data, err := textfile.Read(path)
	if err == nil && !utf8.Valid(data) {
		return "", fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// LoadSpec reads a TOML file.
func LoadSpec(path string) (spec.Spec, error) {
	text, err := readText(path)
	if err != nil {
		return spec.Spec{}, err
	}
	s, err := spec.ParseTOML(text)
	if err != nil {
		return spec.Spec{}, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// SaveSpec writes a new TOML file, under the first free name that is like path, and returns that.
func SaveSpec(s spec.Spec, path string) (string, error) {
	file, err := CreateFree(path)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(s.TOML())
	return file.Name(), errors.Join(err, file.Close())
}

// CreateFree creates the first that does not exist of NAME.EXT, NAME-2.EXT and so on.
func CreateFree(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	ext := filepath.Ext(path)
	for n, name := 2, path; ; n++ {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ext), n, ext)
	}
}

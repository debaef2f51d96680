// Package atomicfile writes files so that a reader sees the old content or the new, never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"fleettop/internal/descriptors"
)

// Private is the mode of the files that fleettop keeps.
const Private fs.FileMode = 0o600

// Write replaces the file at path, making its folders for the user alone. The data is on disk
// when it returns. The temporary file beside it has a name that starts with a dot.
func Write(path string, data []byte, mode fs.FileMode) error {
	return Fill(path, mode, func(file *os.File) error {
		_, err := file.Write(data)
		return errors.Join(err, file.Sync())
	})
}

// WriteVolatile is Write without the wait for the disk, for files that a power cut may lose.
func WriteVolatile(path string, data []byte, mode fs.FileMode) error {
	return Fill(path, mode, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// Fill is WriteVolatile for content that fill writes piece by piece.
func Fill(path string, mode fs.FileMode, fill func(*os.File) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := descriptors.Retry(func() (*os.File, error) { return os.CreateTemp(dir, ".fleettop-*") })
	if err != nil {
		return err
	}
	if err = errors.Join(temp.Chmod(mode), fill(temp), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

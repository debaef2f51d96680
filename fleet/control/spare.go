package control

import (
	"errors"
	"os"
	"syscall"

	"fleettop/internal/atomicfile"
	"fleettop/internal/record"
)

// The ballast is disk space that is set aside while there is some, and given up when a stop needs it.
const (
	spareFile = "ballast"
	spareSize = 4 << 20
	spareStep = 16 << 10
)

// KeepSpareSpace sets the space aside, or as much of it as there is.
func (s Store) KeepSpareSpace() error {
	file, err := os.OpenFile(s.Path(spareFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, atomicfile.Private)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && info.Size() < spareSize {
		_, err = file.Write(make([]byte, spareSize-info.Size()))
	}
	return errors.Join(err, file.Close())
}

// DropSpareSpace gives the space back for good.
func (s Store) DropSpareSpace() error { return record.Remove(s.Path(spareFile)) }

// writeFreeingSpace repeats a write that meets a full disk, each time after giving up some of the ballast.
func (s Store) writeFreeingSpace(write func() error) error {
	for step := int64(spareStep); ; step *= 2 {
		err := write()
		if !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
			return Unwritable(err)
		}
		info, missing := os.Stat(s.Path(spareFile))
		if missing != nil || info.Size() == 0 || os.Truncate(s.Path(spareFile), max(0, info.Size()-step)) != nil {
			return Unwritable(err)
		}
	}
}

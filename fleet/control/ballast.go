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
	ballastFile = "ballast"
	ballastSize = 4 << 20
	ballastStep = 16 << 10
)

// FillBallast sets the space aside, or as much of it as there is.
func (s Store) FillBallast() error {
	file, err := os.OpenFile(s.Path(ballastFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, atomicfile.Private)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && info.Size() < ballastSize {
		_, err = file.Write(make([]byte, ballastSize-info.Size()))
	}
	return errors.Join(err, file.Close())
}

// DropBallast gives the space back for good.
func (s Store) DropBallast() error { return record.Remove(s.Path(ballastFile)) }

// insist repeats a write that meets a full disk, each time after giving up some of the ballast.
func (s Store) insist(write func() error) error {
	for step := int64(ballastStep); ; step *= 2 {
		err := write()
		if !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
			return Unwritable(err)
		}
		info, missing := os.Stat(s.Path(ballastFile))
		if missing != nil || info.Size() == 0 || os.Truncate(s.Path(ballastFile), max(0, info.Size()-step)) != nil {
			return Unwritable(err)
		}
	}
}

package control

import (
	"bytes"
	"errors"
	"os"
	"time"

	"fleettop/fleet"
	"fleettop/internal/atomicfile"
)

const (
	logLimit    = 1 << 20 // bytes; a longer log becomes the old one
	olderSuffix = ".old"
)

// Record adds an entry to the log.
func (s Store) Record(entry fleet.LogEntry) error {
	return s.locked(func() error {
		entry.At = time.Now() // under the lock, so that the log is in order
		line, err := encodeRecord(entry)
		if err != nil {
			return err
		}
		path := s.path(logFile)
		if info, err := os.Stat(path); err == nil && info.Size() > logLimit {
			_ = os.Rename(path, path+olderSuffix)
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, atomicfile.Private)
		if err != nil {
			return err
		}
		info, err := file.Stat()
		if err == nil {
			if _, err = file.Write(line); err != nil {
				_ = file.Truncate(info.Size()) // half a line would spoil the next one too
			}
		}
		return errors.Join(err, file.Close())
	})
}

// Log returns the latest entries, at most count of them, oldest first.
func (s Store) Log(count int) []fleet.LogEntry {
	var lines [][]byte
	for _, name := range []string{logFile, logFile + olderSuffix} {
		if data, err := os.ReadFile(s.path(name)); err == nil && len(lines) < count {
			lines = append(bytes.Split(bytes.TrimSpace(data), []byte("\n")), lines...)
		}
	}
	var entries []fleet.LogEntry
	for _, data := range lines[max(0, len(lines)-count):] {
		if entry, err := decodeRecord[fleet.LogEntry](data); err == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

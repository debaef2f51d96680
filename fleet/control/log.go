package control

import (
	"bytes"
	"errors"
	"os"
	"time"

	"fleettop/fleet"
	"fleettop/internal/atomicfile"
	"fleettop/internal/descriptors"
	"fleettop/internal/record"
)

const (
	logLimit    = 1 << 20 // bytes; a longer log becomes the old one
	olderSuffix = ".old"
)

// Record adds an entry to the log. A log that cannot be written never fails what is being logged.
func (s Store) Record(entry fleet.LogEntry) {
	s.Fault("write the log", s.Locked(func() error {
		entry.At = time.Now() // under the lock, so that the log is in order
		line, err := record.Encode(entry)
		if err != nil {
			return err
		}
		return s.writeFreeingSpace(func() error { return appendLine(s.Path(logFile), line) })
	}))
}

func appendLine(path string, line []byte) error {
	if info, err := os.Stat(path); err == nil && info.Size() > logLimit {
		_ = os.Rename(path, path+olderSuffix) // or it grows on
	}
	file, err := descriptors.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, atomicfile.Private)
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
}

// Log returns the latest entries, at most count of them, oldest first.
func (s Store) Log(count int) []fleet.LogEntry {
	var entries []fleet.LogEntry
	for _, line := range latestLines(s.Path(logFile), count) {
		if entry, err := record.Decode[fleet.LogEntry](line); err == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func latestLines(path string, count int) [][]byte {
	var lines [][]byte
	for _, name := range []string{path, path + olderSuffix} {
		if data, err := os.ReadFile(name); err == nil && len(data) > 0 && len(lines) < count {
			lines = append(bytes.Split(bytes.TrimSpace(data), []byte("\n")), lines...)
		}
	}
	return lines[max(0, len(lines)-count):]
}

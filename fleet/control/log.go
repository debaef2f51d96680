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

// logLine has the fields of fleet.LogEntry, under the names that are stored.
type logLine struct {
	At      time.Time        `json:"at"`
	By      string           `json:"by"`
	Action  fleet.ActionKind `json:"action"`
	Target  string           `json:"target"`
	Reason  string           `json:"reason"`
	Outcome string           `json:"outcome"`
}

// Record adds an entry to the log.
func (s Store) Record(entry fleet.LogEntry) error {
	entry.At = time.Now()
	line, err := encodeRecord(logLine(entry))
	if err != nil {
		return err
	}
	return s.locked(func() error {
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
		if line, err := decodeRecord[logLine](data); err == nil {
			entries = append(entries, fleet.LogEntry(line))
		}
	}
	return entries
}

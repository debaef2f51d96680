package control

import (
	"bytes"
	"log/slog"
	"os"
	"strings"
	"time"
)

const debugFile = "debug.log"

// debugWriter opens the log for each line, since many processes share it and any may start a new one.
type debugWriter struct{ store Store }

func (w debugWriter) Write(line []byte) (int, error) {
	return len(line), appendLine(w.store.Path(debugFile), line)
}

// Debug returns the log of what the gate and the guard decided, and of their faults. Nothing is
// written unless the store exists.
func (s Store) Debug() *slog.Logger {
	return slog.New(slog.NewTextHandler(debugWriter{s}, nil)).With("pid", os.Getpid())
}

// Fault logs an error of enforcement, if there is one, that its finder has nobody to return to.
func (s Store) Fault(attempt string, err error) {
	if err != nil {
		s.Debug().Error("cannot "+attempt, "error", err)
	}
}

// DebugLines returns the latest lines of the debug log, at most count of them, oldest first.
func (s Store) DebugLines(count int) []string {
	var lines []string
	for _, line := range latestLines(s.Path(debugFile), count) {
		lines = append(lines, string(bytes.TrimSpace(line)))
	}
	return lines
}

// FaultsSince returns the faults that were logged since a time, oldest first.
func (s Store) FaultsSince(since time.Time) []string {
	const searched = 2000
	var faults []string
	for _, line := range s.DebugLines(searched) {
		stamp, fault, isFault := strings.Cut(strings.TrimPrefix(line, "time="), " level=ERROR ")
		if at, _ := time.Parse(time.RFC3339, stamp); isFault && at.After(since) {
			faults = append(faults, fault)
		}
	}
	return faults
}

// Package meter keeps what the gate saw each session spend, for the part of it that no transcript holds.
package meter

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/record"
)

// keepFor is longer than the 30 days for which Claude Code keeps the transcripts beside them.
const keepFor = 35 * 24 * time.Hour

// Store is the folder of meters. Each has one writer, and any number of readers.
type Store string

// NewStore returns the store in fleettop's state folder.
func NewStore(stateDir string) Store { return Store(filepath.Join(stateDir, "meters")) }

func fileName(meter *fleet.Meter) string {
	return record.FileName(meter.SessionID) + "," + record.FileName(meter.ID)
}

func sessionOf(name string) string {
	session, _, _ := strings.Cut(name, ",")
	return session
}

func (s Store) path(name string) string { return filepath.Join(string(s), name) }

// addsNothing reports whether all that a meter will ever hold is in transcripts too.
func addsNothing(meter *fleet.Meter) bool {
	hasSide := func(thread fleet.MeteredThread) bool { return thread.Latest().SideUSD > fleet.RoundingUSD }
	return meter.Closed && meter.Saved && !slices.ContainsFunc(meter.Threads, hasSide)
}

// Save stores a meter, or deletes it once it adds nothing.
func (s Store) Save(meter *fleet.Meter) error {
	if addsNothing(meter) {
		return record.Remove(s.path(fileName(meter)))
	}
	return record.Write(s.path(fileName(meter)), meter)
}

// OfSideSpend returns a closed meter for spend of a session's that no other meter or transcript holds.
func OfSideSpend(root, cwd, sessionID string, usd float64, saved bool, now time.Time) *fleet.Meter {
	at := now.UnixMilli()
	// It begins after its reading, so that no line of a transcript is taken for part of it.
	thread := fleet.MeteredThread{
		ID: sessionID, From: math.MaxInt64, Readings: []fleet.Reading{{AtMilli: at, USD: usd, SideUSD: usd}},
	}
	return &fleet.Meter{
		ID: fmt.Sprint("total-", at), Revision: 1, SessionID: sessionID, Root: root, Cwd: cwd,
		Closed: true, Saved: saved, Threads: []fleet.MeteredThread{thread},
	}
}

// OfSession reads a session's meters.
func (s Store) OfSession(sessionID string) []*fleet.Meter {
	meters, _ := NewReader(s).Changes(Wanted{Session: func(id string) bool { return id == sessionID }})
	return meters
}

// Tidy deletes the meters that are past keeping.
func (s Store) Tidy() error {
	var faults []error
	for _, name := range record.Names(string(s)) {
		if info, err := os.Stat(s.path(name)); err == nil && time.Since(info.ModTime()) > keepFor {
			faults = append(faults, record.Remove(s.path(name)))
		}
	}
	return errors.Join(faults...)
}

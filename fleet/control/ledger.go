package control

import (
	"slices"
	"time"
)

// Ledger is what the guard must remember, in case it is restarted.
type Ledger struct {
	Sessions []LedgerEntry `json:"sessions"`
	Fired    []string      `json:"fired"` // the keys of the limits that are reached and have been announced
	Paused   []SweepPause  `json:"paused"`
}

// SweepPause records that a limit paused a sweep.
type SweepPause struct {
	Limit string `json:"limit"`
	Sweep string `json:"sweep"`
}

// LedgerEntry records that a process ran a session. Claude Code's files do not say which
// sessions a process ran before /clear.
type LedgerEntry struct {
	Host
	At time.Time `json:"at"`
	// GapUSD is how far Claude Code's own total was above the transcripts when it was first seen.
	// A fork inherits its original's total, so only growth beyond this is the session's own.
	GapUSD *float64 `json:"gap_usd,omitempty"`
}

// Related returns the entries of a session and of all that shared a process with it.
func (l Ledger) Related(host Host) []LedgerEntry {
	hosts := []Host{host}
	for _, entry := range l.Sessions {
		if entry.Session == host.Session {
			hosts = append(hosts, entry.Host)
		}
	}
	var related []LedgerEntry
	for _, entry := range l.Sessions {
		if slices.ContainsFunc(hosts, func(h Host) bool {
			return h.Session == entry.Session || h.Process.PID != 0 && h.Process == entry.Process
		}) {
			related = append(related, entry)
		}
	}
	return related
}

// Ledger returns the stored ledger, or an empty one.
func (s Store) Ledger() Ledger {
	ledger, _ := readRecord[Ledger](s.path(ledgerFile))
	return ledger
}

// SaveLedger stores the ledger without its long-gone sessions. Only the guard calls it.
func (s Store) SaveLedger(ledger Ledger) error {
	ledger.Sessions = slices.DeleteFunc(slices.Clone(ledger.Sessions), func(entry LedgerEntry) bool { return entry.longGone(entry.At) })
	return s.unwritable(writeRecord(s.path(ledgerFile), ledger))
}

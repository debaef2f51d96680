package control

import "fleettop/internal/record"

// Ledger is what the guard must remember, in case it is restarted.
type Ledger struct {
	Fired  []string     `json:"fired"` // the keys of the limits that are reached and have been announced
	Paused []SweepPause `json:"paused"`
}

// SweepPause records that a limit paused a sweep.
type SweepPause struct {
	Limit string `json:"limit"`
	Sweep string `json:"sweep"`
	Store string `json:"store,omitempty"` // the folder that holds it; empty for the one beside this store
}

// Ledger returns the stored ledger, or an empty one.
func (s Store) Ledger() Ledger {
	ledger, _ := record.Read[Ledger](s.Path(ledgerFile))
	return ledger
}

// SaveLedger stores the ledger. Only the guard calls it.
func (s Store) SaveLedger(ledger Ledger) error {
	return s.insist(func() error { return record.Write(s.Path(ledgerFile), ledger) })
}

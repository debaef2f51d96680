package sweep

import (
	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/config"
	"fleettop/sessionfs"
)

// Meter reads what workers spend from their transcripts.
type Meter struct {
	prices *fleet.Prices
}

// NewMeter returns a meter with the prices in force.
func NewMeter(configDir string) (Meter, error) {
	cfg, err := config.Load(configDir)
	return Meter{fleet.NewPrices(cfg.Prices)}, err
}

func (m Meter) read(root, sessionID string) fleet.Spend {
	files, _ := sessionfs.ReadSession(root, sessionID) // a worker that never started has none
	return fleet.SessionSpend(files, m.prices)
}

// Begun reports whether a session has a response on disk, and so work that a resume would keep.
func (m Meter) Begun(root, sessionID string) bool { return m.read(root, sessionID).Tokens.Sum() > 0 }

// Cost returns what a session has cost. Claude Code's own total stands in only where transcripts
// are turned off: its prices, and whether it includes the spend before a resume, vary by version.
func (m Meter) Cost(root, sessionID string, reportedUSD float64) spec.Session {
	spend := m.read(root, sessionID)
	if spend.Tokens.Sum() == 0 {
		return spec.Session{ID: sessionID, USD: reportedUSD, SafeUSD: reportedUSD}
	}
	return spec.Session{ID: sessionID, USD: spend.USD, SafeUSD: spend.SafeUSD, Unpriced: spend.Unpriced}
}

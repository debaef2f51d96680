package sweep

import (
	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/config"
	"fleettop/sessionfs"
)

// Meter returns what a session has cost, and whether it has had a response.
type Meter func(root, sessionID string) (session spec.Session, begun bool)

// NewMeter returns a meter that reads transcripts, at the prices in force. A worker's own total
// is of no use: whether it includes the spend before a resume depends on the version.
func NewMeter(configDir string) (Meter, error) {
	cfg, err := config.Load(configDir)
	if err != nil {
		return nil, err
	}
	prices := fleet.NewPrices(cfg.Prices)
	return func(root, sessionID string) (spec.Session, bool) {
		files, _ := sessionfs.ReadSession(root, sessionID) // a worker that never started has none
		spend := fleet.SessionSpend(files, prices)
		return spec.Session{ID: sessionID, USD: spend.USD, SafeUSD: spend.SafeUSD, Unpriced: spend.Unpriced}, spend.Tokens.Sum() > 0
	}, nil
}

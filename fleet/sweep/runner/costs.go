package runner

import (
	"time"

	"fleettop/fleet/meter"
	"fleettop/fleet/model"
	"fleettop/fleet/price"
	"fleettop/fleet/sweep/spec"
	"fleettop/internal/config"
	"fleettop/internal/xdg"
	"fleettop/sessionfs"
	"fleettop/sessionfs/digest"
)

// CostReader reads what workers spend, as everything else in fleettop counts it.
type CostReader struct {
	prices *price.List
	meters meter.Store
}

// NewCostReader returns a meter with the prices in force, that adds what the gate saw to the transcripts.
func NewCostReader(dirs xdg.Dirs) (CostReader, error) {
	prices, err := config.Prices(dirs.Config)
	return CostReader{price.NewList(prices), meter.NewStore(dirs.State)}, err
}

func readSession(root, sessionID string) []*digest.File {
	files, _ := sessionfs.ReadSession(root, sessionID) // a worker that never started has none
	return files
}

// Begun reports whether a session has a response on disk, and so work that a resume would keep.
func (m CostReader) Begun(root, sessionID string) bool {
	return model.SessionSpend(readSession(root, sessionID), nil, m.prices).Tokens.Sum() > 0
}

// Cost returns what a worker's session has cost. For one without the plugin, Claude Code's own
// total is all that shows web calls and unsaved requests. It is used for no other, since its
// prices, and whether it includes the spend before a resume, vary by version.
func (m CostReader) Cost(plan spec.Plan, sessionID string, reportedUSD float64, usesWeb bool) spec.Cost {
	files := readSession(plan.Root, sessionID)
	meters := m.meters.OfSession(sessionID)
	spend := model.SessionSpend(files, meters, m.prices)
	if saved := spend.Tokens.Sum() > 0; reportedUSD > 0 && (usesWeb || !saved) {
		listed := model.SessionSpend(files, meters, price.NewList(nil))
		if missing := reportedUSD - listed.SafeUSD; missing > leastMissing {
			spend.USD += missing
			spend.SafeUSD += missing
			// It counts for the sweep even if it cannot be stored for the day.
			_ = m.meters.Save(meter.OfSideSpend(plan.Root, plan.Dir, sessionID, missing, saved, time.Now()))
		}
	}
	return spec.Cost{ID: sessionID, USD: spend.USD, SafeUSD: spend.SafeUSD, Unpriced: spend.Unpriced}
}

// leastMissing is the smallest gap to Claude Code's own total that is not its rounding.
const leastMissing = 1e-6

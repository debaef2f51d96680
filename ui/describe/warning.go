package describe

import (
	"strconv"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// WarningName is a kind of warning in one short word.
func WarningName(kind fleet.WarningKind) string {
	switch kind {
	case fleet.WarnSpawnBurst:
		return "burst"
	case fleet.WarnOutlived:
		return "outlived"
	case fleet.WarnCostlyFanOut:
		return "costly"
	}
	return string(kind)
}

// SinglesOut reports whether a warning belongs on its agents' rows. One about a whole fan-out
// would mark them all, and so point at none.
func SinglesOut(w *fleet.Warning) bool {
	return len(w.AgentIDs) == 1 || w.Kind != fleet.WarnSpawnBurst && w.Kind != fleet.WarnCostlyFanOut
}

// WarningBadge stands after the name of an agent that a warning singles out.
func WarningBadge(w *fleet.Warning) draw.Line {
	if w.Kind == fleet.WarnDuplicates {
		return draw.Text(theme.Warn, "≈"+strconv.Itoa(len(w.AgentIDs)))
	}
	return draw.Text(theme.Warn, "▲"+WarningName(w.Kind))
}

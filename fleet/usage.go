package fleet

import (
	"cmp"
	"slices"
	"time"
)

// Grouping is a way to divide spend.
type Grouping string

// The groupings of a usage report.
const (
	ByDay       Grouping = "day"
	ByProject   Grouping = "project"
	ByModel     Grouping = "model"
	ByAgentType Grouping = "agent-type"
)

// Groupings lists every Grouping.
func Groupings() []Grouping { return []Grouping{ByDay, ByProject, ByModel, ByAgentType} }

// UsageRow is the spend of one group.
type UsageRow struct {
	Key string
	Spend
}

const (
	mainThreadType = "main thread"
	// UnknownKey stands for a group that the files do not name.
	UnknownKey = "unknown"
)

// Usage divides the spend at or after since. Days are those of zone, oldest first; other groups
// come costliest first. It visits every response, so a UI should call it off its drawing path.
func (s *Snapshot) Usage(by Grouping, since time.Time, zone *time.Location) []UsageRow {
	groups := map[string]*Spend{}
	days := dayNamer{zone: zone}
	from := since.UnixMilli()
	unknown := UnknownKey
	add := func(thread *Thread, project, agentType string) {
		for i := range thread.Charges {
			charge := &thread.Charges[i]
			if charge.AtMilli < from {
				continue
			}
			var key string
			switch by {
			case ByDay:
				key = days.name(charge.AtMilli)
			case ByProject:
				key = project
			case ByModel:
				key = *cmp.Or(charge.Model, &unknown)
			case ByAgentType:
				key = agentType
			}
			key = cmp.Or(key, UnknownKey)
			if groups[key] == nil {
				groups[key] = &Spend{}
			}
			groups[key].AddCharge(charge)
		}
	}
	for _, session := range s.Sessions {
		add(&session.Thread, session.Cwd, mainThreadType)
		for _, agent := range session.Agents {
			add(&agent.Thread, session.Cwd, agent.Type)
		}
	}

	rows := make([]UsageRow, 0, len(groups))
	for key, spend := range groups {
		rows = append(rows, UsageRow{key, *spend})
	}
	slices.SortFunc(rows, func(a, b UsageRow) int {
		if by == ByDay {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.SafeUSD, a.SafeUSD), cmp.Compare(a.Key, b.Key))
	})
	return rows
}

// Midnight returns the start of the day of t, in t's zone.
func Midnight(t time.Time) time.Time {
	year, month, day := t.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, t.Location())
}

// dayNamer remembers the last day that it named, since responses come in runs.
type dayNamer struct {
	zone       *time.Location
	start, end int64
	day        string
}

func (d *dayNamer) name(atMilli int64) string {
	if atMilli == 0 {
		return UnknownKey
	}
	if atMilli < d.start || atMilli >= d.end {
		at := time.UnixMilli(atMilli).In(d.zone)
		year, month, day := at.Date()
		// Where clocks change at midnight, the day's bounds can fall on its neighbours: keep clear of them.
		d.start = time.Date(year, month, day, 2, 0, 0, 0, d.zone).UnixMilli()
		d.end = time.Date(year, month, day, 22, 0, 0, 0, d.zone).UnixMilli()
		d.day = at.Format(time.DateOnly)
	}
	return d.day
}

package fleet

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// Tally adds up the charges that a UsageQuery asks for.
type Tally struct {
	query      UsageQuery
	from, to   int64
	rows, days groups
	unpriced   map[string]bool
	periods    map[period]string
}

// groups are a report's rows while they are added up.
type groups struct {
	byKey   map[groupKey]*UsageRow
	last    *UsageRow // charges come in runs
	lastKey groupKey
}

// groupKey has a host only for a session or a thread, whose copy on another machine is another.
type groupKey struct{ host, key string }

// period is a quarter of an hour. Every zone's hours and days begin with one.
type period struct {
	by      Grouping
	quarter int64
}

// NewTally returns a tally of nothing. It leaves the query's Project to its caller.
func NewTally(query UsageQuery) *Tally {
	t := &Tally{query: query, from: query.Since.UnixMilli(), to: math.MaxInt64}
	if !query.Until.IsZero() {
		t.from = max(t.from, 1) // a charge with no time is not known to be before
		t.to = query.Until.UnixMilli()
	}
	t.rows.byKey = map[groupKey]*UsageRow{}
	t.days.byKey = map[groupKey]*UsageRow{}
	t.unpriced = map[string]bool{}
	t.periods = map[period]string{}
	return t
}

// Add counts a charge, if it is one of those asked for.
func (t *Tally) Add(spender *Spender, charge *Charge) {
	if charge.AtMilli < t.from || charge.AtMilli >= t.to {
		return
	}
	for _, group := range t.query.Within {
		if t.keyOf(group.By, spender, charge) != group.Key {
			return
		}
	}
	day := t.keyOf(ByDay, spender, charge)
	t.days.row(groupKey{key: day}).AddCharge(charge)
	if charge.Unpriced {
		t.unpriced[t.keyOf(ByModel, spender, charge)] = true
	}
	if t.query.By == ByDay {
		return
	}
	row := t.rows.row(groupKey{key: t.keyOf(t.query.By, spender, charge)})
	row.AddCharge(charge)
	if t.query.By == BySession || t.query.By == ByThread {
		row.Spender = *spender
	}
	if t.query.By == BySession {
		row.Spender.AgentID = ""
		row.Spender.AgentType = ""
	}
}

func (g *groups) row(group groupKey) *UsageRow {
	if g.last == nil || g.lastKey != group {
		if g.byKey[group] == nil {
			g.byKey[group] = &UsageRow{Key: group.key}
		}
		g.last = g.byKey[group]
		g.lastKey = group
	}
	return g.last
}

// Include adds another machine's answer to the same query.
func (t *Tally) Include(other Usage) {
	for _, row := range other.Rows {
		sum := t.rows.row(groupKey{row.Spender.Host, row.Key})
		sum.Add(row.Spend)
		sum.Spender = cmp.Or(sum.Spender, row.Spender)
	}
	for _, day := range other.Days {
		t.days.row(groupKey{key: day.Key}).Add(day.Spend)
	}
	for _, model := range other.Unpriced {
		t.unpriced[model] = true
	}
}

// Usage is what has been added up.
func (t *Tally) Usage() Usage {
	usage := Usage{Rows: t.rows.sorted(t.query.By), Days: t.days.sorted(ByDay)}
	if t.query.By == ByDay {
		usage.Rows = slices.Clone(usage.Days)
	}
	for _, day := range usage.Days {
		usage.Total.Add(day.Spend)
	}
	usage.Total.round()
	usage.Unpriced = slices.Sorted(maps.Keys(t.unpriced))
	return usage
}

func (g *groups) sorted(by Grouping) []UsageRow {
	rows := make([]UsageRow, 0, len(g.byKey))
	for _, row := range g.byKey {
		row.round()
		rows = append(rows, *row)
	}
	slices.SortFunc(rows, func(a, b UsageRow) int {
		if by.OfTime() {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.SafeUSD, a.SafeUSD), cmp.Compare(a.Key, b.Key),
			cmp.Compare(a.Spender.Host, b.Spender.Host))
	})
	return rows
}

// round drops the digits that depend on the order of adding.
func (s *Spend) round() {
	const steps = 1e9
	s.USD = math.Round(s.USD*steps) / steps
	s.SafeUSD = math.Round(s.SafeUSD*steps) / steps
}

func (t *Tally) keyOf(by Grouping, spender *Spender, charge *Charge) (key string) {
	switch by {
	case ByProject:
		key = spender.Project
	case ByModel:
		if charge.Model != nil {
			key = *charge.Model
		}
	case ByAgentType:
		key = MainThread
		if spender.AgentID != "" {
			key = spender.AgentType
		}
	case ByHost:
		key = HostLabel(t.query.Host)
	case BySession:
		key = spender.SessionID
	case ByThread:
		key = cmp.Or(spender.AgentID, spender.SessionID)
	case ByHour, ByDay, ByWeek, ByMonth:
		if charge.AtMilli != 0 {
			key = t.periodOf(by, charge.AtMilli)
		}
	}
	return cmp.Or(key, UnknownKey)
}

func (t *Tally) periodOf(by Grouping, atMilli int64) string {
	this := period{by, atMilli / (15 * time.Minute).Milliseconds()}
	name := t.periods[this]
	if name == "" {
		name = periodName(by, t.query.Zone.Clock(time.UnixMilli(atMilli)))
		t.periods[this] = name
	}
	return name
}

// periodName names a week by its Monday.
func periodName(by Grouping, clock time.Time) string {
	switch by {
	case ByHour:
		return clock.Format("2006-01-02 15:00")
	case ByWeek:
		sinceMonday := (int(clock.Weekday()) + 6) % 7
		return clock.AddDate(0, 0, -sinceMonday).Format(time.DateOnly)
	case ByMonth:
		return clock.Format("2006-01")
	default:
		return clock.Format(time.DateOnly)
	}
}

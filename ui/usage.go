package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/draw"
)

// usageRefresh spaces out the adding up of all history while agents write.
const usageRefresh = 2 * time.Second

// usageView reports spend by day, project, model or agent type.
type usageView struct {
	query   usageQuery
	report  *usageReport // nil until the first is ready
	of      *fleet.Snapshot
	askedAt time.Time
	asking  bool
	list    draw.List
	rowsTop int // of the last frame, for the mouse
}

// usageQuery picks one of fleet.Groupings and one of usagePeriods.
type usageQuery struct{ by, period int }

func (q usageQuery) grouping() fleet.Grouping { return fleet.Groupings()[q.by] }

type usagePeriod struct {
	name string
	days int // 0 for all
}

func usagePeriods() []usagePeriod {
	return []usagePeriod{{"30 days", 30}, {"all", 0}, {"today", 1}, {"7 days", 7}}
}

type usageReport struct {
	query      usageQuery
	rows       []fleet.UsageRow
	total      fleet.Spend
	most       float64   // the cost of the costliest row
	daily      []float64 // every day from firstDay to today
	firstDay   time.Time
	incomplete bool
}

// noonOf is the middle of the day so many before now: unlike midnight, every day has one.
func noonOf(now time.Time, daysAgo int) time.Time {
	return time.Date(now.Year(), now.Month(), now.Day()-daysAgo, 12, 0, 0, 0, now.Location())
}

func newUsageReport(snapshot *fleet.Snapshot, query usageQuery, now time.Time) *usageReport {
	const mostDays = 3660 // a wrong clock must not make a chart of centuries
	r := &usageReport{query: query, incomplete: snapshot.Loading}
	since, span := time.Time{}, usagePeriods()[query.period].days
	if span > 0 {
		since = fleet.Midnight(noonOf(now, span-1))
	}
	days := snapshot.Usage(fleet.ByDay, since, now.Location())
	if query.grouping() != fleet.ByDay {
		r.rows = snapshot.Usage(query.grouping(), since, now.Location())
	}
	cost := map[string]float64{}
	for i, day := range days {
		cost[day.Key] = day.USD
		r.total.Add(day.Spend)
		if query.grouping() == fleet.ByDay {
			r.rows = append(r.rows, days[len(days)-1-i])
		}
	}
	for _, row := range r.rows {
		r.most = max(r.most, row.USD)
	}
	if span == 0 {
		for span = 1; len(days) > 0 && span < mostDays && noonOf(now, span-1).Format(time.DateOnly) > days[0].Key; {
			span++
		}
	}
	r.firstDay = noonOf(now, span-1)
	for day := range span {
		r.daily = append(r.daily, cost[r.firstDay.AddDate(0, 0, day).Format(time.DateOnly)])
	}
	return r
}

func (v *usageView) sync(m *Model) tea.Cmd {
	snapshot, query, now := m.snapshot, v.query, m.clock.now
	if v.asking {
		return nil
	}
	if v.report != nil && v.report.query == query {
		if v.of == snapshot {
			return nil
		}
		if wait := usageRefresh - now.Sub(v.askedAt); wait > 0 && v.of.Loading == snapshot.Loading {
			m.clock.redrawIn(wait)
			return nil
		}
	}
	v.of, v.askedAt, v.asking = snapshot, now, true
	return call(func() (*usageReport, error) { return newUsageReport(snapshot, query, now), nil }, func(report *usageReport, _ error) tea.Cmd {
		v.report, v.asking = report, false
		v.list.SetCount(len(report.rows))
		return nil
	})
}

func (v *usageView) selected() fleet.Node { return fleet.Node{} }
func (v *usageView) click(_, y int)       { v.list.Click(y - v.rowsTop) }

func (v *usageView) bindings(*Model) []binding {
	return append(v.ownBindings(), moveBindings(&v.list)...)
}

func (v *usageView) ownBindings() []binding {
	turn := func(which *int, by, count int) func() tea.Cmd {
		return do(func() { *which, v.list.Cursor = (*which+count+by)%count, 0 })
	}
	return []binding{
		{keys: "o right l", help: "Group by day, project, model or agent type", hint: "group by", run: turn(&v.query.by, 1, len(fleet.Groupings()))},
		{keys: "left h", help: "Previous grouping", run: turn(&v.query.by, -1, len(fleet.Groupings()))},
		{keys: "a", help: "Cover 30 days, all time, today or 7 days", hint: "period", run: turn(&v.query.period, 1, len(usagePeriods()))},
	}
}

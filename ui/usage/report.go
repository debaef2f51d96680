package usage

import (
	"slices"
	"time"

	"fleettop/fleet"
)

// query picks one of fleet.Groupings and one of periods.
type query struct {
	by, period     int
	group, session string // the keys of the rows that the user has gone into; empty above that
}

// groupings leaves out the last, which is by host, where there is none.
func groupings(snapshot *fleet.Snapshot) []fleet.Grouping {
	all := fleet.Groupings()
	if len(snapshot.Hosts) == 0 {
		return all[:len(all)-1]
	}
	return all
}

func (q query) top() fleet.Grouping { return fleet.Groupings()[q.by] }

func (q query) grouping() fleet.Grouping {
	switch {
	case q.session != "":
		return fleet.ByThread
	case q.group != "":
		return fleet.BySession
	}
	return q.top()
}

func (q query) within() (groups []fleet.UsageGroup) {
	if q.group != "" {
		groups = append(groups, fleet.UsageGroup{By: q.top(), Key: q.group})
	}
	if q.session != "" {
		groups = append(groups, fleet.UsageGroup{By: fleet.BySession, Key: q.session})
	}
	return groups
}

type period struct {
	name string
	days int // 0 for all
}

func periods() []period {
	return []period{{"30 days", 30}, {"all", 0}, {"today", 1}, {"7 days", 7}}
}

type report struct {
	query      query
	rows       []fleet.UsageRow
	total      fleet.Spend
	most       float64   // the cost of the costliest row
	daily      []float64 // every day from firstDay to today
	firstDay   time.Time
	incomplete bool
	faults     []string
	awaited    []string // hosts
}

// noonOf is the middle of the day so many before now: unlike midnight, every day has one.
func noonOf(now time.Time, daysAgo int) time.Time {
	return time.Date(now.Year(), now.Month(), now.Day()-daysAgo, 12, 0, 0, 0, now.Location())
}

func (q query) asked(now time.Time) fleet.UsageQuery {
	asked := fleet.UsageQuery{By: q.grouping(), Zone: fleet.ZoneOf(now), Within: q.within()}
	if span := periods()[q.period].days; span > 0 {
		asked.Since = fleet.Midnight(noonOf(now, span-1))
	}
	return asked
}

func newReport(usage fleet.Usage, query query, now time.Time) *report {
	const mostDays = 3660 // a wrong clock must not make a chart of centuries
	r := &report{query: query, rows: slices.Clone(usage.Rows), total: usage.Total, faults: usage.Faults}
	r.awaited = usage.Awaited
	if query.grouping().OfTime() {
		slices.Reverse(r.rows)
	}
	days := usage.Days
	cost := map[string]float64{}
	for _, day := range days {
		cost[day.Key] = day.USD
	}
	for _, row := range r.rows {
		r.most = max(r.most, row.USD)
	}
	span := periods()[query.period].days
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

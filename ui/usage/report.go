package usage

import (
	"time"

	"fleettop/fleet"
)

// query picks one of fleet.Groupings and one of periods.
type query struct{ by, period int }

func (q query) grouping() fleet.Grouping { return fleet.Groupings()[q.by] }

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
}

// noonOf is the middle of the day so many before now: unlike midnight, every day has one.
func noonOf(now time.Time, daysAgo int) time.Time {
	return time.Date(now.Year(), now.Month(), now.Day()-daysAgo, 12, 0, 0, 0, now.Location())
}

func newReport(snapshot *fleet.Snapshot, query query, now time.Time) *report {
	const mostDays = 3660 // a wrong clock must not make a chart of centuries
	r := &report{query: query, incomplete: snapshot.Loading}
	since := time.Time{}
	span := periods()[query.period].days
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

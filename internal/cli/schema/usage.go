package schema

import (
	"time"

	"fleettop/fleet"
)

// UsageReport is what usage prints.
type UsageReport struct {
	Schema int            `json:"schema"`
	By     fleet.Grouping `json:"by"`
	Since  *time.Time     `json:"since"`
	Spend
	DamagedLines   int        `json:"damaged_lines"`
	UnpricedModels []string   `json:"unpriced_models"`
	Rows           []usageRow `json:"rows"`
}

type usageRow struct {
	Key string `json:"key"`
	Spend
}

// Spend is a sum of responses.
type Spend struct {
	CostUSD   float64 `json:"cost_usd"`
	Tokens    Tokens  `json:"tokens"`
	Responses int     `json:"responses"`
	AtLeast   bool    `json:"at_least"`
	Unpriced  bool    `json:"unpriced"`
}

// NewSpend describes a spend.
func NewSpend(s fleet.Spend) Spend {
	return Spend{s.USD, Tokens(s.Tokens), s.Responses, s.AtLeast, s.Unpriced}
}

// NewUsageReport adds up the spend since a time.
func NewUsageReport(snapshot *fleet.Snapshot, by fleet.Grouping, since time.Time) UsageReport {
	report := UsageReport{
		Schema: Version, By: by, Since: OrNull(since), Rows: []usageRow{},
		DamagedLines: snapshot.DamagedLines(), UnpricedModels: NeverNull(snapshot.Unpriced),
	}
	var total fleet.Spend
	for _, row := range snapshot.Usage(by, since, time.Local) {
		report.Rows = append(report.Rows, usageRow{row.Key, NewSpend(row.Spend)})
		total.Add(row.Spend)
	}
	report.Spend = NewSpend(total)
	return report
}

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
	Until  *time.Time     `json:"until"`
	Spend
	DamagedLines   int        `json:"damaged_lines"`
	UnpricedModels []string   `json:"unpriced_models"`
	Rows           []usageRow `json:"rows"`
}

type usageRow struct {
	Key     string `json:"key"`
	Title   string `json:"title,omitempty"` // of a session
	Project string `json:"project,omitempty"`
	Host    string `json:"host,omitempty"`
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

// NewUsageReport describes the answer to a query.
func NewUsageReport(usage fleet.Usage, query fleet.UsageQuery) UsageReport {
	report := UsageReport{
		Schema: Version, By: query.By, Since: OrNull(query.Since), Until: OrNull(query.Until), Rows: []usageRow{},
		Spend: NewSpend(usage.Total), DamagedLines: usage.DamagedLines, UnpricedModels: NeverNull(usage.Unpriced),
	}
	for _, row := range usage.Rows {
		by := row.Spender
		report.Rows = append(report.Rows, usageRow{row.Key, by.Name, by.Project, by.Host, NewSpend(row.Spend)})
	}
	return report
}

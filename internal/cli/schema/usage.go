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

// NewUsageReport adds up the spend that a query asks for.
func NewUsageReport(snapshot *fleet.Snapshot, query fleet.UsageQuery) UsageReport {
	report := UsageReport{
		Schema: Version, By: query.By, Since: OrNull(query.Since), Until: OrNull(query.Until), Rows: []usageRow{},
		DamagedLines: snapshot.DamagedLines(), UnpricedModels: NeverNull(snapshot.Unpriced),
	}
	var total fleet.Spend
	for _, row := range snapshot.Usage(query) {
		shown := usageRow{Key: row.Key, Spend: NewSpend(row.Spend)}
		if session := row.Node.Session; session != nil {
			shown.Title = session.Title
			shown.Project = snapshot.ProjectOf(session)
		}
		report.Rows = append(report.Rows, shown)
		total.Add(row.Spend)
	}
	report.Spend = NewSpend(total)
	return report
}

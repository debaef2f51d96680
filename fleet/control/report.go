package control

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
)

// Report is the plugin's latest word on its session, in Claude Code's own shapes.
type Report struct {
	RelayPID int           `json:"relay"`
	Relay    proc.Identity `json:"relay_identity"` // the report is void once this process has gone
	Session  string        `json:"session"`
	Limits   *struct {
		Concurrent *float64 `json:"concurrent"`
		Depth      *float64 `json:"depth"`
	} `json:"limits"`
	Cost struct {
		USD *float64 `json:"usd"`
	} `json:"cost"`
	RateLimits []struct {
		Kind        string    `json:"kind"`
		PercentUsed *float64  `json:"percentUsed"`
		ResetsAt    time.Time `json:"resetsAt"`
	} `json:"rateLimits"`
}

func (s Store) reportPath(relayPID int) string { return s.path(pluginsDir, strconv.Itoa(relayPID)) }

func (s Store) saveReport(text string) error {
	var report Report
	err := json.Unmarshal([]byte(text), &report)
	if report.Session == "" { // a part in a new shape is no reason to lose the rest
		return err
	}
	if report.Relay, err = proc.Of(report.RelayPID); err != nil {
		return err
	}
	return writeRecord(s.reportPath(report.RelayPID), report)
}

func (r Report) current() bool { return proc.Check(r.Relay, time.Time{}) == proc.Alive }

func (r Report) evidence() fleet.PluginReport {
	report := fleet.PluginReport{SessionID: r.Session, CostUSD: r.Cost.USD}
	if r.Limits != nil {
		const source = "Claude Code, through the plugin"
		report.Concurrency = fleet.Cap{Limit: r.Limits.Concurrent, Source: source}
		report.Depth = fleet.Cap{Limit: r.Limits.Depth, Source: source}
	}
	return report
}

// quota merges the reports' windows. An idle session's figure is old, so the latest window wins,
// and within it the highest use.
func quota(reports []Report, now time.Time) []fleet.QuotaWindow {
	var windows []fleet.QuotaWindow
	for _, report := range reports {
		for _, limit := range report.RateLimits {
			if limit.PercentUsed == nil || !limit.ResetsAt.IsZero() && limit.ResetsAt.Before(now) {
				continue
			}
			window := fleet.QuotaWindow{Kind: limit.Kind, PercentUsed: *limit.PercentUsed, ResetsAt: limit.ResetsAt}
			at := slices.IndexFunc(windows, func(w fleet.QuotaWindow) bool { return w.Kind == window.Kind })
			switch {
			case at < 0:
				windows = append(windows, window)
			case window.ResetsAt.After(windows[at].ResetsAt), window.ResetsAt.Equal(windows[at].ResetsAt) && window.PercentUsed > windows[at].PercentUsed:
				windows[at] = window
			}
		}
	}
	slices.SortFunc(windows, func(a, b fleet.QuotaWindow) int { return strings.Compare(a.Kind, b.Kind) })
	return windows
}

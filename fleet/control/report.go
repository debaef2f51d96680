package control

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/internal/proc"
	"fleettop/internal/record"
)

// Report is the plugin's latest word on its process. While there is one, the plugin is that process's gate.
type Report struct {
	PID     int             `json:"pid"`
	Relay   fleet.ProcessID `json:"relay"` // the report is void once this process has gone
	Session string          `json:"session"`
	Resting bool            `json:"resting"`
	CostUSD *float64        `json:"cost_usd"`
	Caps    *ReportedCaps   `json:"caps"`
	Quota   []Quota         `json:"quota"`
}

// ReportedCaps are a session's caps, in Claude Code's own shape.
type ReportedCaps struct {
	Concurrent *float64 `json:"concurrent"`
	Depth      *float64 `json:"depth"`
}

// Quota is one of the plan's windows, in Claude Code's own shape.
type Quota struct {
	Kind        string    `json:"kind"`
	PercentUsed *float64  `json:"percentUsed"`
	ResetsAt    time.Time `json:"resetsAt"`
}

// WakeSignal has a relay look at the marks, so that it need not poll.
const WakeSignal = syscall.SIGUSR1

func (s Store) reportPath(pid int) string { return s.Path(GatesDir, strconv.Itoa(pid)) }

// SaveReport stores a report. Only a process's first is worth the ballast.
func (s Store) SaveReport(report Report) error {
	write := func() error { return record.Write(s.reportPath(report.PID), report) }
	if s.reportOf(report.PID).Relay == report.Relay {
		return write()
	}
	return s.writeFreeingSpace(write)
}

func (s Store) reportOf(pid int) Report {
	report, _ := record.Read[Report](s.reportPath(pid))
	return report
}

// WithdrawReport removes a report, unless a later relay has replaced it.
func (s Store) WithdrawReport(report Report) error {
	if s.reportOf(report.PID).Relay != report.Relay {
		return nil
	}
	return record.Remove(s.reportPath(report.PID))
}

// HasPlugin reports whether the plugin is the gate of a process.
func (s Store) HasPlugin(pid int) bool { return s.reportOf(pid).current() }

// DropStaleReports removes the reports of relays that were killed, which would keep the hook from standing in.
func (s Store) DropStaleReports() error {
	var faults []error
	for _, report := range record.ReadFolder[Report](s.Path(GatesDir)) {
		if proc.Check(report.Relay, time.Time{}) == proc.Gone {
			faults = append(faults, s.WithdrawReport(report), s.RemoveSocket(RelaySocket(report.Relay.PID)))
		}
	}
	return errors.Join(faults...)
}

// RelaySocket is the name of the socket on which the relay with a pid hears the plugin.
func RelaySocket(pid int) string { return "relay-" + strconv.Itoa(pid) + ".sock" }

// WakeRelays has each relay look at the marks, and take back its passes.
func (s Store) WakeRelays() {
	for _, report := range record.ReadFolder[Report](s.Path(GatesDir)) {
		_ = proc.Signal(report.Relay, time.Time{}, WakeSignal) // one that is not reached looks by itself soon after
	}
}

func (r Report) current() bool { return proc.Check(r.Relay, time.Time{}) == proc.Alive }

func (r Report) evidence() fleet.PluginReport {
	report := fleet.PluginReport{SessionID: r.Session, PID: r.PID, Resting: r.Resting, CostUSD: r.CostUSD}
	if r.Caps != nil {
		const source = "Claude Code, through the plugin"
		report.Concurrency = fleet.Cap{Limit: r.Caps.Concurrent, Source: source}
		report.Depth = fleet.Cap{Limit: r.Caps.Depth, Source: source}
	}
	return report
}

// quota merges the reports' windows. An idle session's figure is old, so the latest window wins,
// and within it the highest use.
func quota(reports []Report, now time.Time) []fleet.QuotaWindow {
	var windows []fleet.QuotaWindow
	for _, report := range reports {
		for _, limit := range report.Quota {
			if limit.PercentUsed == nil || !limit.ResetsAt.IsZero() && limit.ResetsAt.Before(now) {
				continue
			}
			window := fleet.QuotaWindow{Kind: limit.Kind, PercentUsed: *limit.PercentUsed, ResetsAt: limit.ResetsAt}
			at := slices.IndexFunc(windows, func(w fleet.QuotaWindow) bool { return w.Kind == window.Kind })
			switch {
			case at < 0:
				windows = append(windows, window)
			case window.ResetsAt.After(windows[at].ResetsAt),
				window.ResetsAt.Equal(windows[at].ResetsAt) && window.PercentUsed > windows[at].PercentUsed:
				windows[at] = window
			}
		}
	}
	slices.SortFunc(windows, func(a, b fleet.QuotaWindow) int { return strings.Compare(a.Kind, b.Kind) })
	return windows
}

package inspect

import (
	"cmp"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/cli/schema"
)

// differ turns a run of snapshots into events. What ended before since is history, and gives none.
type differ struct {
	since    time.Time
	logged   map[string]time.Time // by host
	hosts    []fleet.Host
	sessions map[fleet.Ref]*fleet.Session
	sweeps   map[fleet.Ref]schema.SweepProgress
	events   []schema.Event
}

func (d *differ) next(snapshot *fleet.Snapshot) []schema.Event {
	d.events = nil
	d.compareHosts(snapshot.Hosts)
	sessions := map[fleet.Ref]*fleet.Session{}
	for _, session := range snapshot.Sessions {
		before := d.sessions[session.Ref()]
		if before == nil && !session.Live() && session.TreeLastActive.Before(d.since) {
			continue
		}
		sessions[session.Ref()] = session
		if before == nil || session.Revision != before.Revision {
			d.compareSession(cmp.Or(before, &fleet.Session{}), session)
		}
	}
	for ref, gone := range d.sessions {
		if sessions[ref] == nil && gone.Live() { // its files were deleted, or it ended before its first prompt
			ended := &fleet.Session{
				Thread: fleet.Thread{ID: ref.ID}, Title: gone.Title, Cwd: gone.Cwd, Version: gone.Version,
				Status: fleet.SessionEnded, Origin: gone.Origin,
			}
			d.compareSession(gone, ended)
		}
	}
	d.sessions = sessions
	d.compareSweeps(snapshot.Sweeps)
	if d.logged == nil {
		d.logged = map[string]time.Time{}
	}
	for _, entry := range snapshot.Control.Log {
		if entry.At.After(cmp.Or(d.logged[entry.Host], d.since)) {
			d.logged[entry.Host] = entry.At
			d.events = append(d.events, schema.Event{
				Type: "action", ID: entry.Target, Host: entry.Host,
				Action: &schema.Action{
					By: entry.By, Action: entry.Action, Target: entry.Target, Reason: entry.Reason,
					Outcome: entry.Outcome,
				},
			})
		}
	}
	return d.events
}

func (d *differ) compareHosts(hosts []fleet.Host) {
	for i, host := range hosts {
		var before fleet.HostStatus
		if d.hosts != nil {
			before = d.hosts[i].Status
		}
		if host.Status != before {
			d.events = append(d.events, schema.Event{
				Type: "host", ID: host.Name, Host: host.Name, Status: string(host.Status), Previous: string(before),
				Link: new(schema.NewHost(host)),
			})
		}
	}
	d.hosts = hosts
}

func (d *differ) compareSession(before, now *fleet.Session) {
	first := len(d.events)
	if before.Status != now.Status {
		d.events = append(d.events, schema.Event{
			Type: "session", ID: now.ID, Status: string(now.Status), Previous: string(before.Status),
			Session: new(schema.NewSession(now)),
		})
	}
	was := make(map[string]fleet.Status, len(before.Agents)+len(before.Runs))
	for _, run := range before.Runs {
		was[run.ID] = run.Status
	}
	for _, agent := range before.Agents {
		was[agent.ID] = agent.Status
	}
	isNews := func(id string, status fleet.Status, ended time.Time) bool {
		return was[id] != status && (was[id] != "" || !status.Ended() || !ended.Before(d.since))
	}
	for _, run := range now.Runs {
		if isNews(run.ID, run.Status, run.Ended) {
			d.events = append(d.events, schema.Event{
				Type: "workflow", ID: run.ID, Status: string(run.Status), Previous: string(was[run.ID]),
				Workflow: new(schema.NewWorkflow(now.Host, run)),
			})
		}
	}
	for _, agent := range now.Agents {
		if isNews(agent.ID, agent.Status, agent.Ended) {
			d.events = append(d.events, schema.Event{
				Type: "agent", ID: agent.ID, Status: string(agent.Status), Previous: string(was[agent.ID]),
				Agent: new(schema.NewAgent(now.Host, agent)),
			})
		}
	}
	if before.Tree.Tokens != now.Tree.Tokens && before.ID != "" && now.Tree.Responses > 0 {
		d.events = append(d.events, schema.Event{Type: "spend", ID: now.ID, Spend: new(schema.NewSpend(now.Tree))})
	}
	d.newWarnings("warning_cleared", now.Warnings, before.Warnings)
	d.newWarnings("warning", before.Warnings, now.Warnings)
	for i := range d.events[first:] {
		d.events[first+i].Host = now.Host
	}
}

// newWarnings reports those of some warnings that are not among known. A warning stays the same
// one while its figures grow.
func (d *differ) newWarnings(eventType string, known, some []fleet.Warning) {
	identity := func(w fleet.Warning) string {
		if w.Kind == fleet.WarnCostlyFanOut {
			return string(w.Kind)
		}
		return string(w.Kind) + strings.Join(w.AgentIDs[:min(1, len(w.AgentIDs))], "")
	}
	seen := map[string]bool{}
	for _, w := range known {
		seen[identity(w)] = true
	}
	for _, w := range some {
		if !seen[identity(w)] {
			d.events = append(d.events, schema.Event{Type: eventType, ID: w.SessionID, Warning: new(schema.Warning(w))})
		}
	}
}

func (d *differ) compareSweeps(sweeps []*fleet.Sweep) {
	now := map[fleet.Ref]schema.SweepProgress{}
	for _, s := range sweeps {
		before := d.sweeps[s.Ref()]
		if before.ID == "" && !s.Live() && s.Ended.Before(d.since) {
			continue
		}
		now[s.Ref()] = schema.SweepProgress{
			ID: s.ID, Status: s.Status, Wave: s.Wave, Total: len(s.Items), Succeeded: s.Succeeded,
			Unchanged: s.Unchanged, Failed: s.Failed, CostUSD: s.CostUSD,
		}
		if progress := now[s.Ref()]; progress != before {
			d.events = append(d.events, schema.Event{
				Type: "sweep", ID: s.ID, Status: string(s.Status), Previous: string(before.Status), Sweep: &progress,
				Host: s.Host,
			})
		}
	}
	d.sweeps = now
}

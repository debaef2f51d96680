package ui

import (
	"fmt"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
)

// crowd is one live session of so many running agents, three deep.
func crowd(agents int) *fleet.Snapshot {
	var tops []*fleet.Agent
	made := 0
	next := func(children ...*fleet.Agent) *fleet.Agent {
		made++
		return agent(fmt.Sprintf("a%016d", made), fmt.Sprint("Research topic ", made), fleet.Running, 5, 0, float64(made%97)/100, "WebFetch example.com", children...)
	}
	for made < agents {
		tops = append(tops, next(next(next(), next(), next(), next()), next(next(), next(), next())))
	}
	return snapshotOf(session("crowd", "/home/dev/shop", "Research", fleet.SessionBusy, 6, 0, 1, tops...))
}

// BenchmarkFrame times an event to its finished frame, at 160×50 with 10,000 agents listed.
func BenchmarkFrame(b *testing.B) {
	snapshots := []*fleet.Snapshot{crowd(10_000), crowd(10_000)}
	keys := func(names ...string) func(*Model, int) {
		return func(m *Model, i int) { m.Update(keyNamed(names[i%len(names)])) }
	}
	publish := func(m *Model, i int) {
		m.snapshot = snapshots[(i+1)%2]
		m.Update(nil)
	}
	for _, run := range []struct {
		name, first string
		event       func(*Model, int)
	}{
		{"move", "g", keys("j", "G", "k", "g")},
		{"fold", "j", keys("space")},
		{"sort", "g", keys("o")},
		{"filter", "/", keys("t", "7", "backspace", "backspace")},
		{"snapshot", "g", publish},
		{"switch-to-timeline", "g", keys("3", "1")},
		{"timeline-move", "3", keys("j", "G", "k", "g")},
		{"timeline-snapshot", "3", publish},
	} {
		b.Run(run.name, func(b *testing.B) {
			m := New(b.Context(), &fakeEngine{snapshot: snapshots[0]}, Options{Now: func() time.Time { return noon }})
			m.Update(tea.WindowSizeMsg{Width: 160, Height: 50})
			m.Update(keyNamed(run.first))
			var took []time.Duration
			for b.Loop() {
				start := time.Now()
				run.event(m, len(took))
				took = append(took, time.Since(start))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}

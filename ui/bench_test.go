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
	var tops []*branch
	made := 0
	next := func(children ...*branch) *branch {
		made++
		return agent(fmt.Sprintf("a%016d", made), fmt.Sprint("Research topic ", made), fleet.Running, 5, 0,
			float64(made%97)/100, "WebFetch example.com", children...)
	}
	for made < agents {
		tops = append(tops, next(next(next(), next(), next(), next()), next(next(), next(), next())))
	}
	return snapshotOf(session("crowd", "/home/dev/shop", "Research", fleet.SessionBusy, 6, 0, 1, tops...))
}

// modelOn returns the UI at 160×50, on the fleet's first snapshot and what its view reads of that.
func modelOn(b *testing.B, source *fakeFleet, opts Options) *Model {
	opts.Now = func() time.Time { return noon }
	m := New(b.Context(), source, source, opts)
	m.snapshot = source.follow(source.snapshot)
	if read := m.sync(); read != nil {
		m.Update(read())
	}
	m.Update(tea.WindowSizeMsg{Width: 160, Height: 50})
	return m
}

// BenchmarkFrame times an event to its finished frame, at 160×50 with 10,000 agents listed.
func BenchmarkFrame(b *testing.B) {
	snapshots := []*fleet.Snapshot{crowd(10_000), crowd(10_000)}
	keys := func(names ...string) func(*Model, int) {
		return func(m *Model, i int) { m.Update(keyNamed(names[i%len(names)])) }
	}
	publish := func(m *Model, i int) {
		next := snapshots[i%2]
		next.Sessions[0].Revision = 0
		next.Follow(m.snapshot)
		m.snapshot = next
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
		{"help-scroll", "?", keys("j", "k")},
		{"prompt-typing", "s", keys("t", "backspace")},
		{"switch-to-timeline", "g", keys("3", "1")},
		{"timeline-move", "3", keys("j", "G", "k", "g")},
		{"timeline-snapshot", "3", publish},
	} {
		b.Run(run.name, func(b *testing.B) {
			m := modelOn(b, &fakeFleet{snapshot: crowd(10_000)}, Options{})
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

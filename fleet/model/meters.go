package model

import (
	"slices"
	"time"

	"fleettop/fleet"
)

// meterIndex finds, by a thread's id, what each meter says of it.
type meterIndex map[string][]threadMeter

type threadMeter struct {
	meter *fleet.Meter
	*fleet.MeteredThread
}

// SetMeters tells the model of meters that are new or have a later reading.
func (m *Model) SetMeters(meters []*fleet.Meter) {
	for _, meter := range meters {
		session := m.session(meter.SessionID)
		session.meters = slices.DeleteFunc(session.meters, func(old *fleet.Meter) bool { return old.ID == meter.ID })
		session.meters = append(session.meters, meter)
		m.dirty[session] = true
		for i := range meter.Threads {
			thread := &meter.Threads[i]
			kept := slices.DeleteFunc(m.meters[thread.ID], func(old threadMeter) bool {
				return old.meter.ID == meter.ID
			})
			m.meters[thread.ID] = append(kept, threadMeter{meter, thread})
			for _, other := range m.shared[thread.ID] {
				m.dirty[other.session] = true
			}
		}
	}
}

// hasUnsavedSpend reports whether the session has spent what no transcript can be expected to show.
func (s *sessionState) hasUnsavedSpend() bool {
	return slices.ContainsFunc(s.meters, func(meter *fleet.Meter) bool {
		return !meter.Saved && len(meter.Threads) > 0
	})
}

// describeByMeters names a session that has no file.
func (b *builder) describeByMeters() {
	s := b.session
	for _, meter := range b.state.meters {
		s.Root = meter.Root
		s.Cwd = meter.Cwd
		for i := range meter.Threads {
			thread := &meter.Threads[i]
			began := time.UnixMilli(min(thread.From, thread.Latest().AtMilli))
			if s.Started.IsZero() || began.Before(s.Started) {
				s.Started = began
				s.Model = thread.Model
			}
			if latest := time.UnixMilli(thread.Latest().AtMilli); latest.After(s.LastActive) {
				s.LastActive = latest
			}
		}
	}
}

package ui

import (
	"slices"

	"fleettop/fleet"
	"fleettop/ui/details"
	"fleettop/ui/kit"
)

// tab is a view with its name and the key that shows it.
type tab struct {
	kit.View
	name string
	key  kit.Key
}

func (m *Model) tabs() []tab {
	return []tab{
		{m.tree, "Fleet", kit.KeyShowFleet},
		{m.sweeps, "Sweeps", kit.KeyShowSweeps},
		{m.timeline, "Timeline", kit.KeyShowTimeline},
		{m.usage, "Usage", kit.KeyShowUsage},
		{m.inbox, "Inbox", kit.KeyShowInbox},
	}
}

func (m *Model) tabIndex() int {
	return slices.IndexFunc(m.tabs(), func(t tab) bool { return t.View == m.view })
}

func (m *Model) showNext(by int) {
	tabs := m.tabs()
	m.show(tabs[(m.tabIndex()+len(tabs)+by)%len(tabs)].View)
}

// show switches to a view, which starts from what was selected where it can.
func (m *Model) show(view kit.View) {
	aimed, canAim := view.(interface{ Aim(fleet.Node) })
	if node := m.selected(); canAim && view != m.view && !node.IsZero() {
		aimed.Aim(node)
	}
	if view == m.inbox && view != m.view {
		m.inbox.Reset()
	}
	m.closeDetails()
	m.view = view
}

// showNextNeed goes to the most urgent item of the inbox or, from there, to the next.
func (m *Model) showNextNeed() {
	if m.view == m.inbox {
		m.inbox.Next()
	}
	m.show(m.inbox)
}

// selected is what the action keys act on.
func (m *Model) selected() fleet.Node {
	if m.details != nil {
		return m.details.Selected()
	}
	return m.view.Selected()
}

func (m *Model) reviewing() bool { return m.view == m.sweeps && m.sweeps.Reviewing() }

func (m *Model) openDetails(node fleet.Node) {
	if node.Session == nil {
		return
	}
	m.details = details.Open(host{m}, node, m.details)
	if m.view == m.tree {
		m.details.Step = func(by int) {
			if m.tree.Step(by) {
				m.openDetails(m.tree.Selected())
			}
		}
	}
}

// openHit shows a transcript at a hit of a search for a text.
func (m *Model) openHit(hit fleet.Hit, text string) {
	node, err := m.snapshot.Find(hit.Thread)
	switch {
	case err != nil && m.snapshot.Loading:
		m.say(kit.Note("Its session is still being read; try again in a moment."))
	case err != nil:
		m.say(kit.Fault(err.Error()))
	default:
		m.openDetails(node)
		m.details.ShowAt(hit.Place, text)
		return
	}
	host{m}.Open(m.search)
}

func (m *Model) closeDetails() {
	if m.details != nil {
		m.details.Close()
		m.details = nil
	}
}

package ui

import (
	"slices"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/ui/kit"
)

// host is the Model as a kit.Host.
type host struct{ m *Model }

func (h host) Snapshot() *fleet.Snapshot        { return h.m.snapshot }
func (h host) Clock() *kit.Clock                { return &h.m.clock }
func (h host) Keys() kit.KeyMap                 { return h.m.keys }
func (h host) Source() fleet.Source             { return h.m.source }
func (h host) Launcher() spec.Launcher          { return h.m.launcher }
func (h host) Tasks() *kit.Tasks                { return h.m.tasks }
func (h host) Say(message kit.Message)          { h.m.say(message) }
func (h host) FollowStops(stopping []fleet.Ref) { h.m.followStops(stopping) }

// Open brings a dialog that is open already to the top.
func (h host) Open(dialog kit.Dialog) {
	h.Close(dialog)
	h.m.dialogs = append(h.m.dialogs, dialog)
}

func (h host) Close(dialog kit.Dialog) {
	h.m.dialogs = slices.DeleteFunc(h.m.dialogs, func(open kit.Dialog) bool { return open == dialog })
}

func (h host) Go(place kit.Place, ref fleet.Ref) {
	m := h.m
	switch {
	case place == kit.WhenListed:
		m.tree.Expect(ref)
		m.sweeps.Expect(ref)
		return
	case ref.ID == "":
		m.closeDetails()
		return
	}
	node, err := m.snapshot.Find(ref)
	switch {
	case err != nil:
		m.say(kit.Fault(err.Error()))
	case place == kit.InDetails:
		m.openDetails(node)
	case place == kit.InSweeps:
		m.show(m.sweeps)
		m.sweeps.Aim(node)
	default:
		m.show(m.tree)
		m.tree.Sync(h)
		m.tree.Reveal(node)
	}
}

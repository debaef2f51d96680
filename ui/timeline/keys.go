package timeline

import (
	"time"

	"fleettop/fleet"
	"fleettop/ui/kit"
)

var (
	keyOpen     = kit.Key{Name: "open-bar", Default: "enter", Help: "Open the details"}
	keySort     = kit.Key{Name: "sort-bars", Default: "o", Help: "Sort by start or by cost"}
	keyNext     = kit.Key{Name: "next-session", Default: "]", Help: "Next session or sweep"}
	keyPrevious = kit.Key{Name: "previous-session", Default: "[", Help: "Previous session or sweep"}
	keyZoomIn   = kit.Key{Name: "zoom-in", Default: "+ =", Help: "Zoom in on the selected bar"}
	keyZoomOut  = kit.Key{Name: "zoom-out", Default: "-", Help: "Zoom out"}
	keyEarlier  = kit.Key{Name: "earlier", Default: "left h", Help: "Earlier"}
	keyLater    = kit.Key{Name: "later", Default: "right l", Help: "Later"}
	keyToTree   = kit.Key{Name: "show-in-fleet", Default: "esc", Help: "Go to the selection in the Fleet view"}
)

// Keys lists the view's keys.
func Keys() kit.KeyGroup {
	return kit.KeyGroup{Title: "Timeline", Keys: []kit.Key{
		keyOpen, keySort, keyNext, keyPrevious, keyZoomIn, keyZoomOut, keyEarlier, keyLater, keyToTree,
	}}
}

// Bindings is part of kit.View.
func (v *View) Bindings(h kit.Host) []kit.Binding {
	empty := kit.If(len(v.lanes) == 0, "Nothing is listed.")
	whole := kit.If(v.zoom == 0, "All of the time is in view; "+h.Keys().Label(keyZoomIn)+" zooms in.")
	return append([]kit.Binding{
		keyOpen.Does(func() { h.Go(kit.InDetails, v.Selected().Ref()) }).As("open").Unless(empty),
		keySort.Does(func() { v.sortOtherwise(h.Snapshot()) }).As("sort"),
		keyNext.Does(func() { v.turn(h.Snapshot(), 1) }).As("next session"),
		keyPrevious.Does(func() { v.turn(h.Snapshot(), -1) }),
		keyZoomIn.Does(func() { v.zoomIn(h.Clock().Now) }).As("zoom").Unless(empty),
		keyZoomOut.Does(func() { v.zoom-- }).As("out").Unless(whole),
		keyEarlier.Does(func() { v.pan(-1) }).Unless(whole),
		keyLater.Does(func() { v.pan(1) }).Unless(whole),
		keyToTree.Does(func() { h.Go(kit.InTree, v.Selected().Ref()) }).Unless(empty),
	}, kit.Moves(v)...)
}

func (v *View) sortOtherwise(snapshot *fleet.Snapshot) {
	v.byCost = !v.byCost
	v.cursor = fleet.Ref{}
	v.list.Cursor = 0
	v.arrange(snapshot)
}

func (v *View) turn(snapshot *fleet.Snapshot, by int) {
	if all := subjects(snapshot); len(all) > 0 {
		v.Aim(all[(v.indexIn(all)+len(all)+by)%len(all)])
	}
}

func (v *View) zoomIn(now time.Time) {
	const deepest = 16
	span := v.lanes[v.list.Cursor].spans[0].Closed(now)
	v.zoom = min(v.zoom+1, deepest)
	v.center = span.Start.Add(span.Length() / 2)
}

func (v *View) pan(quarters int) {
	window := v.chart.window
	v.center = window.Start.Add(window.Length() / 4 * time.Duration(2+quarters))
}

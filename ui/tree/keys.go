package tree

import (
	"fleettop/ui/kit"
)

var (
	keyFilter = kit.Key{
		Name: "filter", Default: "/", Help: "Filter by text, status:, model:, project:, type:, warning: or cost>",
	}
	keyOpen   = kit.Key{Name: "open", Default: "enter", Help: "Open the details"}
	keyClear  = kit.Key{Name: "clear-filter", Default: "esc", Help: "Clear the filter"}
	keySort   = kit.Key{Name: "sort", Default: "o", Help: "Sort by start, cost, tokens, activity or name"}
	keyAll    = kit.Key{Name: "all", Default: "a", Help: "List live sessions or all"}
	keyFold   = kit.Key{Name: "fold", Default: "left h", Help: "Fold, or go to the parent"}
	keyUnfold = kit.Key{Name: "unfold", Default: "right l", Help: "Unfold"}
	keyToggle = kit.Key{Name: "toggle", Default: "space", Help: "Fold or unfold"}
)

// Keys lists the view's keys.
func Keys() kit.KeyGroup {
	keys := []kit.Key{keyFilter, keyOpen, keyClear, keySort, keyAll, keyFold, keyUnfold, keyToggle}
	return kit.KeyGroup{Title: "Fleet", Keys: keys}
}

// Bindings is part of kit.View.
func (v *View) Bindings(h kit.Host) []kit.Binding {
	if v.filtering {
		return []kit.Binding{
			kit.Fixed("enter").Does(func() { v.filtering = false }).As("keep"),
			kit.Fixed("esc").Does(v.clearFilter).As("clear"),
			kit.Key{Default: "up", Wheel: -1}.Does(func() { v.Move(-1) }),
			kit.Key{Default: "down", Wheel: 1}.Does(func() { v.Move(1) }),
		}
	}
	scope := "all"
	if v.tree.Settings().All {
		scope = "live"
	}
	return append([]kit.Binding{
		keyFilter.Does(func() { v.filtering = true }).As("filter"),
		keyOpen.Does(func() { v.open(h) }).As("open").Needs(len(v.rows) > 0, "Nothing is listed."),
		keyClear.Does(v.clearFilter),
		keySort.Does(func() { v.change(func(s *Settings) { s.Order = s.Order.Next() }) }).As("sort"),
		keyAll.Does(func() { v.change(func(s *Settings) { s.All = !s.All }) }).As(scope),
		keyFold.Does(func() { v.fold(true) }),
		keyUnfold.Does(func() { v.fold(false) }),
		keyToggle.Does(v.toggle),
	}, kit.Moves(v)...)
}

func (v *View) open(h kit.Host) {
	switch row := v.row(); {
	case row.Group != nil:
		v.toggle()
	case row.Sweep != nil:
		h.Go(kit.InSweeps, row.Ref())
	default:
		v.Move(0)
		h.Go(kit.InDetails, row.Ref())
	}
}

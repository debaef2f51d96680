package details

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/kit"
)

var (
	keyBack      = kit.Key{Name: "close-details", Default: "esc", Help: "Go back"}
	keyLayout    = kit.Key{Name: "layout", Default: "d", Help: "Show all the facts, the transcript alone, or both"}
	keyToggle    = kit.Key{Name: "toggle-call", Default: "enter space", Help: "Fold or unfold a tool call"}
	keyToggleAll = kit.Key{Name: "toggle-calls", Default: "z", Help: "Fold or unfold every tool call"}
	keySearch    = kit.Key{Name: "search", Default: "/", Help: "Search the transcript, from the cursor back"}
	keyOlder     = kit.Key{Name: "older-match", Default: "n", Help: "Find an older match"}
	keyNewer     = kit.Key{Name: "newer-match", Default: "N", Help: "Find a newer match"}
	keyNext      = kit.Key{Name: "next-row", Default: "J", Help: "Show the next row of the tree"}
	keyPrevious  = kit.Key{Name: "previous-row", Default: "K", Help: "Show the previous row of the tree"}
)

// Keys lists the pane's keys.
func Keys() kit.KeyGroup {
	return kit.KeyGroup{Title: "Details", Keys: []kit.Key{
		keyBack, keyLayout, keyToggle, keyToggleAll, keySearch, keyOlder, keyNewer, keyNext, keyPrevious,
	}}
}

// Bindings is part of kit.View.
func (p *Pane) Bindings(h kit.Host) []kit.Binding {
	switch {
	case p.Typing():
		return p.transcript.searchBindings(h)
	case p.showsTranscript():
		return append(p.ownBindings(h), kit.Moves(&p.transcript)...)
	}
	return append(p.ownBindings(h), kit.Moves(&p.pager)...)
}

func (p *Pane) ownBindings(h kit.Host) []kit.Binding {
	t := &p.transcript
	hidden := kit.If(!p.showsTranscript(), "No transcript is shown.")
	noSearch := cmp.Or(hidden, kit.If(t.search.text == "", "Search with "+h.Keys().Label(keySearch)+" first."))
	noTree := kit.If(p.Step == nil, "That works in the Fleet view.")
	nextLayout := [...]string{"all facts", "transcript", "both"}[p.layout]
	return []kit.Binding{
		keyBack.Does(func() { h.Go(kit.InDetails, fleet.Ref{}) }).As("back"),
		keyLayout.Does(func() { p.layout = (p.layout + 1) % layouts }).As(nextLayout).
			Needs(p.node.Run == nil, "A workflow run has no transcript; its agents do."),
		keyToggle.Does(t.toggle).As("unfold").Unless(hidden),
		keyToggleAll.Does(t.toggleAll).Unless(hidden),
		keySearch.Does(t.search.begin).As("search").Unless(hidden),
		keyOlder.Runs(func() tea.Cmd { return t.find(h, true, false) }).As("older").Unless(noSearch),
		keyNewer.Runs(func() tea.Cmd { return t.find(h, false, false) }).As("newer").Unless(noSearch),
		keyNext.Does(func() { p.Step(1) }).Unless(noTree),
		keyPrevious.Does(func() { p.Step(-1) }).Unless(noTree),
	}
}

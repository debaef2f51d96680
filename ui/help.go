package ui

import (
	"slices"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// Key describes one binding.
type Key struct {
	Label string // its keys, between spaces
	Help  string
	Acts  bool // --read-only hides it
}

// KeyGroup is the keys of one part of the UI.
type KeyGroup struct {
	Title string
	Keys  []Key
}

// Keys describes every key, from the bindings that the UI itself obeys.
func Keys() []KeyGroup {
	m := &Model{snapshot: &fleet.Snapshot{}, fleet: newFleetView(), sweeps: &sweepsView{}, timeline: &timelineView{}, usage: &usageView{}}
	m.view = m.fleet
	group := func(title string, bindings []binding) KeyGroup {
		g := KeyGroup{Title: title}
		for _, b := range bindings {
			if b.help != "" {
				g.Keys = append(g.Keys, Key{Label: b.label(), Help: b.help, Acts: b.acts})
			}
		}
		return g
	}
	return []KeyGroup{
		group("Actions", append(m.actionBindings(), binding{keys: "y", help: "Answer yes to a confirmation", acts: true})),
		group("Fleet", m.fleet.ownBindings(m)),
		group("Details", (&detailsPane{}).ownBindings(m)),
		group("Sweeps", m.sweeps.ownBindings(m)),
		group("Review", (&review{}).ownBindings(m)),
		group("Timeline", m.timeline.ownBindings(m)),
		group("Usage", m.usage.ownBindings()),
		group("Warnings", (&warningsDialog{}).ownBindings(m)),
		group("Sweep form", newSweepForm().ownBindings(m)),
		group("Moving", moveBindings(m.fleet)),
		group("Everywhere", m.globalBindings()),
	}
}

// helpDialog puts the keys of what is on screen first.
func (m *Model) helpDialog() dialog {
	const labelWidth, twoColumnsFrom = 15, 130
	here := tabNames()[slices.Index(m.views(), m.view)]
	if m.details != nil {
		here = "Details"
	} else if m.view == m.sweeps && m.sweeps.reviewing() {
		here = "Review"
	}
	groups := Keys()
	slices.SortStableFunc(groups, func(a, b KeyGroup) int {
		first := []string{"Everywhere", "Moving", here, "Actions"}
		if here == "Review" {
			first = []string{"Everywhere", "Moving", "Actions", here}
		}
		return slices.Index(first, b.Title) - slices.Index(first, a.Title)
	})
	column := func(groups []KeyGroup, width int) []draw.Line {
		f := facts{width: width}
		for _, group := range groups {
			keys := slices.DeleteFunc(slices.Clone(group.Keys), func(k Key) bool { return k.Acts && m.opts.ReadOnly })
			if len(keys) == 0 || group.Title == "Sweep form" && m.opts.ReadOnly {
				continue
			}
			f.heading(group.Title)
			for _, key := range keys {
				label := draw.Text(theme.Accent|theme.Bold, key.Label).Fit(labelWidth)
				f.lines = append(f.lines, draw.Hang(label, draw.Wrap(theme.Text, key.Help, width-labelWidth))...)
			}
		}
		return f.lines
	}
	return &textDialog{title: "Keys", style: theme.Accent, width: 170, keys: []binding{{keys: "?", run: do(func() {})}}, content: func(s scene) []draw.Line {
		if s.width < twoColumnsFrom {
			return column(groups, s.width)
		}
		half := s.width / 2
		left, right := column(groups[:4], half-2), column(groups[4:], half-2)
		return draw.Beside(draw.Fill(left, half+2, max(len(left), len(right))), right)
	}}
}

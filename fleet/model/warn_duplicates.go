package model

import (
	"cmp"
	"fmt"
	"slices"

	"fleettop/fleet"
)

const (
	sharedLookups = 3  // searches and fetches that two agents must have in common
	briefsRecall  = 64 // how many different briefs a new one is compared with, to keep that linear
)

// briefs sorts a session's prompts into those that ask for the same work. Each is compared once.
type briefs struct {
	byPrompt map[uint64]*brief
	distinct []*brief
}

func (s *briefs) of(n *node) *brief {
	work := n.first.Work
	known := s.byPrompt[n.first.PromptHash]
	if known != nil || work == nil {
		return known
	}
	fresh := newBrief(work.Prompt())
	fresh.like = fresh
	recent := s.distinct[max(0, len(s.distinct)-briefsRecall):]
	if i := slices.IndexFunc(recent, fresh.asksTheSame); i >= 0 {
		fresh.like = recent[i]
	} else {
		s.distinct = append(recent, fresh)
	}
	if s.byPrompt == nil {
		s.byPrompt = map[uint64]*brief{}
	}
	s.byPrompt[n.first.PromptHash] = fresh
	return fresh
}

// warnOfDuplicates groups the agents that have like prompts, or that look up the same things.
func (b *builder) warnOfDuplicates(active []*node) {
	if len(active) == 0 {
		b.state.briefs = briefs{}
		return
	}
	active = slices.SortedStableFunc(slices.Values(active), func(x, y *node) int { return cmp.Compare(x.first.First, y.first.First) })
	var groups []*duplicates
	groupOf := map[*node]*duplicates{}
	firstWithBrief, firstWithLookup := map[*brief]*node{}, map[uint64]*node{}
	for _, n := range active {
		own := b.state.briefs.of(n)
		// An idle teammate does no work, and a workflow's script may ask twice on purpose.
		if n.Status == fleet.Idle || n.Kind == fleet.WorkflowAgent {
			continue
		}
		var original *node
		byPrompt := false
		if own != nil && own.meaningful() {
			original = firstWithBrief[own.like]
			byPrompt = original != nil && !n.descendsFrom(original)
			if !byPrompt {
				firstWithBrief[own.like], original = n, nil
			}
		}
		if other := sameLookups(n, firstWithLookup); original == nil && other != nil && !n.descendsFrom(other) && !own.sharesTemplate(b.state.briefs.of(other)) {
			original = other
		}
		if original == nil {
			continue
		}
		if groupOf[original] == nil {
			groupOf[original] = &duplicates{members: []*node{original}}
			groups = append(groups, groupOf[original])
		}
		group := groupOf[original]
		group.members, groupOf[n] = append(group.members, n), group
		group.byPrompt, group.byLookups = group.byPrompt || byPrompt, group.byLookups || !byPrompt
	}
	for _, group := range groups {
		b.addWarning(group.warning())
	}
}

func (n *node) descendsFrom(other *node) bool {
	for n != nil && n.Depth > other.Depth {
		n = n.parent
	}
	return n == other
}

// sameLookups returns an earlier agent that made most of the searches and fetches that n did.
func sameLookups(n *node, firstWith map[uint64]*node) *node {
	if n.latest.Work == nil {
		return nil
	}
	var earlier []*node
	for _, lookup := range n.latest.Work.Lookups {
		if other := firstWith[lookup]; other == nil {
			firstWith[lookup] = n
		} else if !slices.Contains(earlier, other) {
			earlier = append(earlier, other)
		}
	}
	for _, other := range earlier {
		own, theirs, shared := n.latest.Work.Lookups, other.latest.Work.Lookups, 0
		for _, lookup := range own {
			if slices.Contains(theirs, lookup) {
				shared++
			}
		}
		if shared >= sharedLookups && 2*shared > min(len(own), len(theirs)) {
			return other
		}
	}
	return nil
}

// duplicates are agents that do the same work, the oldest first.
type duplicates struct {
	members             []*node
	byPrompt, byLookups bool
}

func (d *duplicates) warning() fleet.Warning {
	evidence := "like prompts"
	switch {
	case d.byPrompt && d.byLookups:
		evidence = "like prompts or the same searches and fetches"
	case d.byLookups:
		evidence = "the same searches and fetches"
	}
	w := fleet.Warning{
		Kind:   fleet.WarnDuplicates,
		Seen:   fmt.Sprintf("%d agents have %s: %q", len(d.members), evidence, d.members[0].Description),
		Advice: "Keep the oldest and kill the rest.",
	}
	for i, n := range d.members {
		w.AgentIDs = append(w.AgentIDs, n.ID)
		if i > 0 && !slices.ContainsFunc(d.members[1:min(i, briefsRecall)], n.descendsFrom) {
			w.StakeUSD += n.Tree.USD
		}
	}
	return w
}

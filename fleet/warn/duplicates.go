package warn

import (
	"cmp"
	"fmt"
	"slices"

	"fleettop/fleet"
)

const (
	sharedLookups = 3  // searches and fetches that two agents must have in common
	tasksCompared = 64 // how many different tasks a new one is compared with, to keep that linear
)

// tasks sorts a session's prompts into those that ask for the same work. Each is compared once.
type tasks struct {
	byPrompt map[uint64]*task
	distinct []*task
}

func (s *tasks) of(agent *Agent) *task {
	work := agent.First.Work
	known := s.byPrompt[agent.First.PromptHash]
	if known != nil || work == nil {
		return known
	}
	fresh := newTask(work.Prompt())
	fresh.like = fresh
	recent := s.distinct[max(0, len(s.distinct)-tasksCompared):]
	if i := slices.IndexFunc(recent, fresh.asksTheSame); i >= 0 {
		fresh.like = recent[i]
	} else {
		s.distinct = append(recent, fresh)
	}
	if s.byPrompt == nil {
		s.byPrompt = map[uint64]*task{}
	}
	s.byPrompt[agent.First.PromptHash] = fresh
	return fresh
}

// warnOfDuplicates groups the agents that have like prompts, or that look up the same things.
func (c *check) warnOfDuplicates(active []*Agent) {
	if len(active) == 0 {
		c.tasks = tasks{}
		return
	}
	active = slices.SortedStableFunc(slices.Values(active), func(x, y *Agent) int {
		return cmp.Compare(x.First.First, y.First.First)
	})
	var groups []*duplicates
	groupOf := map[*Agent]*duplicates{}
	firstWithTask := map[*task]*Agent{}
	firstWithLookup := map[uint64]*Agent{}
	for _, agent := range active {
		own := c.tasks.of(agent)
		// An idle teammate does no work, and a workflow's script may ask twice on purpose.
		if agent.Status == fleet.Idle || agent.Kind == fleet.WorkflowAgent {
			continue
		}
		var original *Agent
		byPrompt := false
		if own != nil && own.meaningful() {
			original = firstWithTask[own.like]
			byPrompt = original != nil && !agent.descendsFrom(original)
			if !byPrompt {
				firstWithTask[own.like] = agent
				original = nil
			}
		}
		other := sameLookups(agent, firstWithLookup)
		if original == nil && other != nil && !agent.descendsFrom(other) && !own.sharesTemplate(c.tasks.of(other)) {
			original = other
		}
		if original == nil {
			continue
		}
		if groupOf[original] == nil {
			groupOf[original] = &duplicates{members: []*Agent{original}}
			groups = append(groups, groupOf[original])
		}
		group := groupOf[original]
		group.members, groupOf[agent] = append(group.members, agent), group
		group.byPrompt, group.byLookups = group.byPrompt || byPrompt, group.byLookups || !byPrompt
	}
	for _, group := range groups {
		c.addWarning(group.warning())
	}
}

func (agent *Agent) descendsFrom(other *Agent) bool {
	for agent != nil && agent.Depth > other.Depth {
		agent = agent.Parent
	}
	return agent == other
}

// sameLookups returns an earlier agent that made most of the searches and fetches that agent did.
func sameLookups(agent *Agent, firstWith map[uint64]*Agent) *Agent {
	if agent.Latest.Work == nil {
		return nil
	}
	var earlier []*Agent
	for _, lookup := range agent.Latest.Work.Lookups {
		if other := firstWith[lookup]; other == nil {
			firstWith[lookup] = agent
		} else if !slices.Contains(earlier, other) {
			earlier = append(earlier, other)
		}
	}
	for _, other := range earlier {
		own := agent.Latest.Work.Lookups
		theirs := other.Latest.Work.Lookups
		shared := 0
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
	members             []*Agent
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
	for i, agent := range d.members {
		w.AgentIDs = append(w.AgentIDs, agent.ID)
		if i > 0 && !slices.ContainsFunc(d.members[1:min(i, tasksCompared)], agent.descendsFrom) {
			w.StakeUSD += agent.Tree.USD
		}
	}
	return w
}

package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/sessionfs/digest"
)

// MaxDepth is the depth to which agents are shown under their parents.
const MaxDepth = 1000

// node is an agent while its session is being built.
type node struct {
	*fleet.Agent
	conversation
	meta     digest.Meta
	spawn    *digest.Spawn // the call that started it, if that was found
	parent   *node
	children []*node

	killedAt  int64 // of the earliest kill mark that covers it
	end       ending
	waits     bool // on a background command of its own
	wrappedUp bool
	visited   bool
}

// gatherAgents finds the agents that belong to the session. One that went on in a second
// session's folder, as after a /clear, belongs to the last.
func (b *builder) gatherAgents() {
	nodes := make([]node, 0, len(b.state.agents))
	agents := make([]fleet.Agent, len(b.state.agents))
	for _, state := range b.state.agents {
		sources := b.sourcesOfAgent(state)
		meta := state.meta
		sameAgent := b.shared[state.id]
		for _, other := range sameAgent {
			meta = cmp.Or(meta, other.meta)
		}
		if len(sources) == 0 && len(sameAgent) <= 1 {
			sources = b.standInFor(state)
		}
		c := newConversation(sources)
		if c.latest == nil || b.homeOf(c, sameAgent) != b.state.id {
			continue
		}
		for _, other := range sameAgent {
			if !slices.Contains(b.related, other.session) {
				b.related = append(b.related, other.session)
			}
		}
		n := node{Agent: &agents[len(nodes)], conversation: c}
		if meta != nil && meta.Meta != nil {
			n.meta = *meta.Meta
		}
		n.ID = state.id
		n.SessionID = b.state.id
		n.Started = timeOf(c.first.First)
		nodes = append(nodes, n)
	}
	slices.SortFunc(b.related, func(x, y *sessionState) int { return cmp.Compare(x.id, y.id) })
	b.nodes = make([]*node, len(nodes))
	for i := range nodes {
		b.nodes[i] = &nodes[i]
	}
	slices.SortFunc(b.nodes, func(x, y *node) int {
		if x.first.First != y.first.First {
			return cmp.Compare(x.first.First, y.first.First)
		}
		return cmp.Compare(x.ID, y.ID)
	})
}

// standInFor gives an empty transcript to an agent that was launched and has written nothing.
func (b *builder) standInFor(agent *agentState) []*count.Source {
	if agent.meta == nil || agent.meta.Meta == nil {
		return nil
	}
	parents := b.state.main
	if parent := b.state.agents[agent.meta.Meta.ParentID]; parent != nil {
		parents = parent.sources
	}
	for _, parent := range parents {
		for _, spawn := range parent.Thread.Spawns {
			if spawn.AgentID == agent.id || spawn.CallID == agent.meta.Meta.CallID && spawn.Refusal == 0 {
				return []*count.Source{{File: agent.meta, Thread: &digest.Thread{First: spawn.At, Last: spawn.At}}}
			}
		}
	}
	return nil
}

// spawnSite is a spawn and the agent that made it, which is nil for the main thread.
type spawnSite struct {
	*digest.Spawn
	by *node
}

// spawns returns the calls that the session's threads made themselves, and not those that a fork copied.
func (b *builder) spawns() []spawnSite {
	var sites []spawnSite
	add := func(sources []*count.Source, by *node) {
		for _, s := range sources {
			for i := range s.Thread.Spawns {
				if spawn := &s.Thread.Spawns[i]; b.ledger.Owns(s, spawn.ResponseKey) {
					sites = append(sites, spawnSite{spawn, by})
				}
			}
		}
	}
	add(b.main.sources, nil)
	for _, n := range b.nodes {
		add(n.sources, n)
	}
	b.ownSpawns = sites
	for _, session := range b.related {
		if session != b.state {
			add(session.main, nil)
		}
	}
	return sites
}

// linkAgents finds each agent's spawn and parent, and lists the agents parents first.
func (b *builder) linkAgents() {
	b.allSpawns = b.spawns()
	if len(b.nodes) == 0 {
		return
	}
	byID := make(map[string]*node, len(b.nodes))
	byCall := make(map[uint64]*node, len(b.nodes))
	for _, n := range b.nodes {
		byID[n.ID] = n
		if n.meta.CallID != 0 {
			byCall[n.meta.CallID] = n
		}
	}
	byPrompt := map[uint64][]spawnSite{}
	for _, site := range b.allSpawns {
		n := byCall[site.CallID]
		if named := byID[site.AgentID]; n == nil && named != nil && named.meta.CallID == 0 {
			n = named
		}
		if n != nil {
			n.adopt(site)
		} else if site.Refusal == 0 && site.AgentID == "" {
			byPrompt[site.PromptHash] = append(byPrompt[site.PromptHash], site)
		}
	}
	for _, n := range b.nodes {
		// With no meta file and no result yet, only its prompt ties an agent to its call.
		if hash := n.first.PromptHash; n.spawn == nil && hash != 0 {
			sites := byPrompt[hash]
			i := slices.IndexFunc(sites, func(s spawnSite) bool {
				return s.ResultAt == 0 || s.ResultAt >= n.first.First
			})
			if i >= 0 {
				n.adopt(sites[i])
				byPrompt[hash] = sites[i+1:]
			}
		}
		if parent := byID[n.meta.ParentID]; parent != nil && parent != n {
			n.parent = parent
		}
	}
	b.arrange()
}

func (n *node) adopt(site spawnSite) {
	switch {
	case site.by == n:
	case n.spawn == nil:
		n.spawn = site.Spawn
		n.parent = site.by
	case site.ResultAt > n.spawn.ResultAt: // it was resumed, or the result came in another file
		merged := *site.Spawn
		merged.Description = cmp.Or(n.spawn.Description, site.Description)
		merged.Type = cmp.Or(n.spawn.Type, site.Type)
		n.spawn = &merged
	}
}

// arrange turns parents into a tree. A cycle, or a chain past MaxDepth, is cut and hung from the main thread.
func (b *builder) arrange() {
	for _, n := range b.nodes {
		if n.parent != nil {
			n.parent.children = append(n.parent.children, n)
		}
	}
	byAge := b.nodes
	b.nodes = make([]*node, 0, len(byAge))
	b.session.Agents = make([]*fleet.Agent, 0, len(byAge))
	for _, n := range byAge {
		if n.parent == nil {
			b.place(n)
		}
	}
	for _, n := range byAge {
		if n.visited {
			continue
		}
		top := n
		for steps := 0; !top.parent.visited && steps < len(byAge); steps++ {
			top = top.parent // ends below the depth limit, or somewhere in the cycle
		}
		reason := "its meta file names a parent that descends from it, so it is shown under the main thread"
		if top.parent.visited {
			reason = fmt.Sprintf("it is more than %d agents deep, so its branch is shown under the main thread",
				MaxDepth)
		}
		b.state.cuts = append(b.state.cuts, fleet.Damage{Path: top.sources[0].File.Path, Reason: reason})
		top.parent.children = slices.DeleteFunc(top.parent.children, func(child *node) bool { return child == top })
		top.parent = nil
		b.place(top)
	}
}

func (b *builder) place(n *node) {
	n.visited = true
	b.nodes = append(b.nodes, n)
	b.fillThread(&n.Thread, n.conversation)
	n.describe()
	var parent *fleet.Agent
	if n.parent != nil {
		parent = n.parent.Agent
	}
	b.session.AddAgent(n.Agent, parent)
	if n.Depth < MaxDepth {
		for _, child := range n.children {
			b.place(child)
		}
	}
}

func (n *node) describe() {
	var spawn digest.Spawn
	if n.spawn != nil {
		spawn = *n.spawn
	}
	n.Kind = fleet.Subagent
	n.RunID = n.sources[0].File.RunID
	n.Phase = n.meta.Phase
	switch {
	case n.meta.Teammate:
		n.Kind = fleet.Teammate
	case n.parent == nil && n.RunID != "":
		n.Kind = fleet.WorkflowAgent
	}
	n.SpawnedBy = n.meta.ParentID
	if n.parent != nil {
		n.SpawnedBy = n.parent.ID
	}
	n.Type = cmp.Or(n.meta.Type, spawn.Type)
	n.Description = cmp.Or(n.meta.Description, spawn.Description)
	if n.Type == "" && n.spawn != nil {
		n.Type = "general-purpose"
	} else if strings.HasPrefix(n.ID, "acompact-") {
		n.Type = "compact"
		n.Description = "compaction"
	}
	n.Description = cmp.Or(n.Description, n.first.Opening, "agent "+n.ID)
}

package model

import (
	"runtime"

	"fleettop/fleet"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

func (b *builder) findCaps() {
	s := b.session
	var process *claudefs.Registration
	if s.Process != nil {
		process = b.state.process
	}
	project := s.Cwd
	if !s.Live() { // its settings may have changed since, and a Mac asks leave for each folder of documents
		project = ""
	}
	layers := b.environment.Layers(s.Root, project, process)
	s.Caps = claudefs.CapsFor(s.Version, layers)

	var refused map[uint64]bool
	var latest [digest.RefusedDepth + 1]*digest.Spawn
	for _, site := range b.ownSpawns {
		if site.Refusal == 0 {
			continue
		}
		if refused == nil {
			refused = map[uint64]bool{}
		}
		refused[site.CallID] = true
		if known := latest[site.Refusal]; site.Limit > 0 && (known == nil || site.ResultAt > known.ResultAt) {
			latest[site.Refusal] = site.Spawn
		}
	}
	s.RefusedSpawns = len(refused)
	b.weigh(&s.Caps.Concurrency, &claudefs.ConcurrencyRule, latest[claudefs.ConcurrencyRule.Refusal], layers)
	b.weigh(&s.Caps.Depth, &claudefs.DepthRule, latest[claudefs.DepthRule.Refusal], layers)
	b.weigh(&s.Caps.PerSession, &claudefs.PerSessionRule, latest[claudefs.PerSessionRule.Refusal], layers)

	if plugin := b.evidence.plugin(s); plugin != nil && s.Live() {
		s.Caps.Concurrency, s.Caps.Depth = confirmed(s.Caps.Concurrency, plugin.Concurrency),
			confirmed(s.Caps.Depth, plugin.Depth)
	}
	if b.facts.Ultracode {
		s.Caps.Concurrency = fleet.Cap{Source: "ultracode"}
	}
	if b.facts.BudgetUSD > 0 && !b.predatesProcess(b.facts.BudgetAt) { // a resume does not inherit the flag
		s.Caps.BudgetUSD = fleet.Cap{Limit: new(b.facts.BudgetUSD), Source: "--max-budget-usd"}
		s.Caps.BudgetUsed = b.facts.BudgetUsed
	}
	for _, run := range s.Runs {
		run.Concurrency = b.workflowConcurrency(layers)
		run.Total = claudefs.LimitOf(1000, "fixed by Claude Code")
	}
}

// weigh lets the number in the latest refusal overrule a configured cap, which may have been set
// where fleettop cannot see, unless the configuration is known to be newer.
func (b *builder) weigh(limit *fleet.Cap, rule *claudefs.CapRule, refusal *digest.Spawn, layers []claudefs.Layer) {
	if refusal == nil || limit.Limit != nil && *limit.Limit == float64(refusal.Limit) {
		return
	}
	if process := b.session.Process; process != nil {
		set, layer := claudefs.LookUpCount(layers, rule.Variable)
		// Resumed agents can push the number that is running, which the refusal gives, past the cap.
		outdated := refusal.ResultAt < process.Started.UnixMilli() ||
			set > 0 && (layer.Modified > refusal.ResultAt || set < int(refusal.Limit))
		for _, layer := range layers { // the setting may have been taken out
			outdated = outdated || set == 0 && layer.Modified > refusal.ResultAt && layer.Name != claudefs.UserSettings
		}
		if outdated {
			return
		}
	}
	*limit = claudefs.LimitOf(int(refusal.Limit), "seen in a refusal")
}

// confirmed returns what the plugin reported, keeping the source that explains it if they agree.
func confirmed(known, reported fleet.Cap) fleet.Cap {
	agree := known.Limit == reported.Limit ||
		known.Limit != nil && reported.Limit != nil && *known.Limit == *reported.Limit
	if reported.Source == "" || agree {
		return known
	}
	return reported
}

func (b *builder) workflowConcurrency(layers []claudefs.Layer) fleet.Cap {
	const least, most = 2, 16
	if limit, layer := claudefs.LookUpCount(layers, claudefs.WorkflowConcurrencyVariable); limit > 0 {
		return claudefs.LimitOf(limit, layer.Name)
	}
	if b.session.Process == nil {
		return claudefs.LimitOf(most, "the most by default")
	}
	return claudefs.LimitOf(min(max(runtime.NumCPU()-2, least), most), "default: CPUs less 2, from 2 to 16")
}

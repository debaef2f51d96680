package fleet

import (
	"cmp"
	"math"
	"runtime"
	"strconv"
	"strings"

	"fleettop/sessionfs"
)

// The variables that set Claude Code's caps.
const (
	ConcurrencyVariable         = "CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS"
	DepthVariable               = "CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH"
	PerSessionVariable          = "CLAUDE_CODE_MAX_SUBAGENTS_PER_SESSION"
	WorkflowConcurrencyVariable = "CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS"
	ModelVariable               = "CLAUDE_CODE_SUBAGENT_MODEL"
	ModelForceVariable          = "CLAUDE_CODE_SUBAGENT_MODEL_FORCE"
)

// Layer is one source of a session's variables: a settings file, or its process's environment.
type Layer struct {
	Name     string
	Modified int64 // Unix milliseconds; 0 for what cannot change under a running session
	Env      map[string]string
	Fault    string // its file, and why that could not be read
}

// capRule is how one cap has behaved over Claude Code's releases.
type capRule struct {
	variable   string
	refusal    sessionfs.Refusal
	from, upTo int // the 2.1 releases that read the variable; upTo is 0 if they still do
	defaults   []capDefault
}

// capDefault is the limit from a 2.1 release on. A limit of 0 is no cap.
type capDefault struct{ from, limit int }

var (
	concurrencyRule = capRule{ConcurrencyVariable, sessionfs.RefusedConcurrency, 217, 0, []capDefault{{0, 0}, {217, 20}, {349, 64}}}
	depthRule       = capRule{DepthVariable, sessionfs.RefusedDepth, 217, 0, []capDefault{{0, 1}, {172, 5}, {217, 1}, {219, 3}}}
	perSessionRule  = capRule{PerSessionVariable, sessionfs.RefusedPerSession, 212, 223, []capDefault{{0, 0}, {212, 200}, {224, 0}}}
)

// releaseOf reads a version, taking one that cannot be read for the latest.
func releaseOf(version string) sessionfs.Version {
	return cmp.Or(sessionfs.ParseVersion(version), math.MaxInt64)
}

func (r *capRule) readBy(release sessionfs.Version) bool {
	return release >= sessionfs.Release(2, 1, r.from) && (r.upTo == 0 || release <= sessionfs.Release(2, 1, r.upTo))
}

// ReadsVariable reports whether a version of Claude Code takes any notice of a variable.
func ReadsVariable(version, variable string) bool {
	for _, rule := range []*capRule{&concurrencyRule, &depthRule, &perSessionRule} {
		if rule.variable == variable {
			return rule.readBy(releaseOf(version))
		}
	}
	return true
}

func limitOf(limit int, source string) Cap {
	if limit == 0 {
		return Cap{Source: source}
	}
	return Cap{Limit: new(float64(limit)), Source: source}
}

// lookUp returns a variable from the highest layer that sets it.
func lookUp(layers []Layer, variable string) (value string, layer Layer) {
	for _, layer := range layers {
		if value, set := layer.Env[variable]; set {
			return strings.TrimSpace(value), layer
		}
	}
	return "", Layer{}
}

func lookUpCount(layers []Layer, variable string) (int, Layer) {
	value, layer := lookUp(layers, variable)
	count, _ := strconv.Atoi(value)
	return max(count, 0), layer
}

// CapsFor returns the caps that a new session of a version would have under the layers.
func CapsFor(version string, layers []Layer) Caps {
	model, layer := lookUp(layers, ModelVariable)
	caps := Caps{
		Concurrency: concurrencyRule.configured(version, layers),
		Depth:       depthRule.configured(version, layers),
		PerSession:  perSessionRule.configured(version, layers),
		BudgetUSD:   Cap{Source: "default"},
		AgentModel:  ModelOverride{Source: "default"},
	}
	if force, _ := lookUp(layers, ModelForceVariable); model != "" && model != "inherit" {
		caps.AgentModel = ModelOverride{Model: model, Forced: force == "1" || strings.EqualFold(force, "true"), Source: layer.Name}
	}
	for _, layer := range layers {
		if layer.Fault != "" {
			caps.Ignored = append(caps.Ignored, layer.Fault)
		}
	}
	return caps
}

func (r *capRule) configured(version string, layers []Layer) Cap {
	release := releaseOf(version)
	if limit, layer := lookUpCount(layers, r.variable); limit > 0 && r.readBy(release) {
		return limitOf(limit, layer.Name)
	}
	limit := r.defaults[0].limit
	for _, d := range r.defaults[1:] {
		if release >= sessionfs.Release(2, 1, d.from) {
			limit = d.limit
		}
	}
	return limitOf(limit, "default of "+cmp.Or(version, "the latest version"))
}

func (b *builder) findCaps() {
	s := b.session
	var process *sessionfs.Registration
	if s.Process != nil {
		process = b.state.process
	}
	layers := b.world.Layers(s.Root, s.Cwd, process)
	s.Caps = CapsFor(s.Version, layers)

	var refused map[uint64]bool
	var latest [sessionfs.RefusedDepth + 1]*sessionfs.Spawn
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
	b.weigh(&s.Caps.Concurrency, &concurrencyRule, latest[concurrencyRule.refusal], layers)
	b.weigh(&s.Caps.Depth, &depthRule, latest[depthRule.refusal], layers)
	b.weigh(&s.Caps.PerSession, &perSessionRule, latest[perSessionRule.refusal], layers)

	if plugin := b.evidence.plugin(s); plugin != nil && s.Live() {
		s.Caps.Concurrency, s.Caps.Depth = confirmed(s.Caps.Concurrency, plugin.Concurrency), confirmed(s.Caps.Depth, plugin.Depth)
	}
	if b.facts.Ultracode {
		s.Caps.Concurrency = Cap{Source: "ultracode"}
	}
	if b.facts.BudgetUSD > 0 && !b.predatesProcess(b.facts.BudgetAt) { // a resume does not inherit the flag
		s.Caps.BudgetUSD, s.Caps.BudgetUsed = Cap{Limit: new(b.facts.BudgetUSD), Source: "--max-budget-usd"}, b.facts.BudgetUsed
	}
	for _, run := range s.Runs {
		run.Concurrency, run.Total = b.workflowConcurrency(layers), limitOf(1000, "fixed by Claude Code")
	}
}

// weigh lets the number in the latest refusal overrule a configured cap, which may have been set
// where fleettop cannot see, unless the configuration is known to be newer.
func (b *builder) weigh(limit *Cap, rule *capRule, refusal *sessionfs.Spawn, layers []Layer) {
	if refusal == nil || limit.Limit != nil && *limit.Limit == float64(refusal.Limit) {
		return
	}
	if process := b.session.Process; process != nil {
		set, layer := lookUpCount(layers, rule.variable)
		// Resumed agents can push the number that is running, which the refusal gives, past the cap.
		outdated := refusal.ResultAt < process.Started.UnixMilli() || set > 0 && (layer.Modified > refusal.ResultAt || set < int(refusal.Limit))
		for _, layer := range layers { // the setting may have been taken out
			outdated = outdated || set == 0 && layer.Modified > refusal.ResultAt && layer.Name != sessionfs.UserSettings
		}
		if outdated {
			return
		}
	}
	*limit = limitOf(int(refusal.Limit), "seen in a refusal")
}

// confirmed returns what the plugin reported, keeping the source that explains it if they agree.
func confirmed(known, reported Cap) Cap {
	agree := known.Limit == reported.Limit || known.Limit != nil && reported.Limit != nil && *known.Limit == *reported.Limit
	if reported.Source == "" || agree {
		return known
	}
	return reported
}

func (b *builder) workflowConcurrency(layers []Layer) Cap {
	const least, most = 2, 16
	if limit, layer := lookUpCount(layers, WorkflowConcurrencyVariable); limit > 0 {
		return limitOf(limit, layer.Name)
	}
	if b.session.Process == nil {
		return limitOf(most, "the most by default")
	}
	return limitOf(min(max(runtime.NumCPU()-2, least), most), "default: CPUs less 2, from 2 to 16")
}

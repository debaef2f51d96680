package claude

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/sessionfs/digest"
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

// CapRule is how one cap has behaved over Claude Code's releases.
type CapRule struct {
	Variable   string
	Refusal    digest.Refusal
	from, upTo int // the 2.1 releases that read the variable; upTo is 0 if they still do
	defaults   []capDefault
}

// capDefault is the limit from a 2.1 release on. A limit of 0 is no cap.
type capDefault struct{ from, limit int }

// How each cap is set, by version.
var (
	ConcurrencyRule = CapRule{
		ConcurrencyVariable, digest.RefusedConcurrency, 217, 0, []capDefault{{0, 0}, {217, 20}, {349, 64}},
	}
	DepthRule = CapRule{
		DepthVariable, digest.RefusedDepth, 217, 0, []capDefault{{0, 1}, {172, 5}, {217, 1}, {219, 3}},
	}
	PerSessionRule = CapRule{
		PerSessionVariable, digest.RefusedPerSession, 212, 223, []capDefault{{0, 0}, {212, 200}, {224, 0}},
	}
)

// releaseOf reads a version, taking one that cannot be read for the latest.
func releaseOf(version string) Version {
	return cmp.Or(ParseVersion(version), math.MaxInt64)
}

func (r *CapRule) readBy(release Version) bool {
	return release >= Release(2, 1, r.from) && (r.upTo == 0 || release <= Release(2, 1, r.upTo))
}

// ReadsVariable reports whether a version of Claude Code takes any notice of a variable.
func ReadsVariable(version, variable string) bool {
	for _, rule := range []*CapRule{&ConcurrencyRule, &DepthRule, &PerSessionRule} {
		if rule.Variable == variable {
			return rule.readBy(releaseOf(version))
		}
	}
	return true
}

// LimitOf returns a cap with its source.
func LimitOf(limit int, source string) fleet.Cap {
	if limit == 0 {
		return fleet.Cap{Source: source}
	}
	return fleet.Cap{Limit: new(float64(limit)), Source: source}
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

// LookUpCount returns the number that the highest layer gives a variable, or 0, and that layer.
func LookUpCount(layers []Layer, variable string) (int, Layer) {
	value, layer := lookUp(layers, variable)
	total, _ := strconv.Atoi(value)
	return max(total, 0), layer
}

// CapsFor returns the caps that a new session of a version would have under the layers.
func CapsFor(version string, layers []Layer) fleet.Caps {
	name, layer := lookUp(layers, ModelVariable)
	caps := fleet.Caps{
		Concurrency: ConcurrencyRule.configured(version, layers),
		Depth:       DepthRule.configured(version, layers),
		PerSession:  PerSessionRule.configured(version, layers),
		BudgetUSD:   fleet.Cap{Source: "default"},
		AgentModel:  fleet.ModelOverride{Source: "default"},
	}
	if force, _ := lookUp(layers, ModelForceVariable); name != "" && name != "inherit" {
		caps.AgentModel = fleet.ModelOverride{
			Model: name, Forced: force == "1" || strings.EqualFold(force, "true"), Source: layer.Name,
		}
	}
	for _, layer := range layers {
		if layer.Fault != "" {
			caps.Ignored = append(caps.Ignored, layer.Fault)
		}
	}
	return caps
}

func (r *CapRule) configured(version string, layers []Layer) fleet.Cap {
	release := releaseOf(version)
	if limit, layer := LookUpCount(layers, r.Variable); limit > 0 && r.readBy(release) {
		return LimitOf(limit, layer.Name)
	}
	limit := r.defaults[0].limit
	for _, d := range r.defaults[1:] {
		if release >= Release(2, 1, d.from) {
			limit = d.limit
		}
	}
	return LimitOf(limit, "default of "+cmp.Or(version, "the latest version"))
}

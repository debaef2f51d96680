// Package spec describes a sweep before it runs. The form, the flags and a TOML file all fill
// in one Spec, through the one table that Fields returns. It does no I/O.
package spec

import (
	"slices"
	"time"

	"fleettop/fleet"
)

// The largest sweep that is accepted.
const (
	MaxItems = 100_000
	MaxWave  = 256
)

// Spec is what a user asks of a sweep. Start from Default. Paths are relative to Dir.
type Spec struct {
	Name string `json:"name,omitempty"`
	Host string `json:"-"`             // where it runs, and whose its paths are; empty for this machine
	Dir  string `json:"dir,omitempty"` // empty for the current folder

	// Exactly one of these gives the items.
	Glob         string   `json:"glob,omitempty"`
	ItemsFrom    string   `json:"items_from,omitempty"`
	ItemsCommand string   `json:"items_command,omitempty"`
	Items        []string `json:"items,omitempty"`
	Planner      string   `json:"plan,omitempty"`

	Null  bool   `json:"null,omitempty"`
	Stdin []byte `json:"-"` // the list, when ItemsFrom is "-"

	Step         // the only step or, with Steps, what they leave out
	Steps []Step `json:"steps,omitempty"`

	Wave        int      `json:"wave"`
	Rolling     bool     `json:"rolling,omitempty"`
	Depth       int      `json:"depth,omitempty"`
	Setup       string   `json:"setup,omitempty"`
	Verify      string   `json:"verify,omitempty"`
	Reduce      string   `json:"reduce,omitempty"`
	ReduceModel string   `json:"reduce_model,omitempty"`
	Sum         []string `json:"sum,omitempty"`

	NoSandbox    bool     `json:"no_sandbox,omitempty"`
	AllowWrite   []string `json:"allow_write,omitempty"`
	AllowCreate  []string `json:"allow_create,omitempty"`
	AllowDomains []string `json:"allow_domains,omitempty"`
	Trust        bool     `json:"trust,omitempty"`

	fleet.SweepLimits
	Timeout time.Duration `json:"timeout_ns"` // 0 for none
	Retries int           `json:"retries"`
	Pilot   int           `json:"pilot,omitempty"`

	Report string `json:"report,omitempty"`
	Claude string `json:"claude,omitempty"`
}

// Step is what one worker is asked and allowed to do.
type Step struct {
	Prompt          string   `json:"prompt,omitempty"`
	PromptFile      string   `json:"prompt_file,omitempty"`
	Model           string   `json:"model,omitempty"`
	Preset          Preset   `json:"preset,omitempty"`
	Tools           []string `json:"tools,omitempty"`
	DisallowedTools []string `json:"disallowed_tools,omitempty"`
	AllowCommands   []string `json:"allow_commands,omitempty"`
	MCPConfig       string   `json:"mcp_config,omitempty"`
	Count           bool     `json:"count,omitempty"`
	Schema          string   `json:"schema,omitempty"` // a file, or the JSON itself
}

// Default returns a spec with every default filled in, and no items or prompt.
func Default() Spec {
	return Spec{
		Step:        Step{Model: "sonnet", Preset: ReadOnly},
		Wave:        20,
		SweepLimits: fleet.SweepLimits{Budget: 10},
		Timeout:     30 * time.Minute,
		Retries:     2,
	}
}

// Chain returns the steps that each item goes through, with what they leave out filled in.
func (s Spec) Chain() []Step {
	if len(s.Steps) == 0 {
		return []Step{s.Step}
	}
	chain := make([]Step, len(s.Steps))
	for i, own := range s.Steps {
		shared := s
		if i < len(chain)-1 || own.Count || own.Schema != "" {
			shared.Count = false
			shared.Schema = "" // they shape the item's result, which is the last step's
		}
		step := Spec{Step: own}
		for _, field := range Fields() {
			if field.PerStep && field.Get(&step) == field.Get(&Spec{}) {
				_ = field.Set(&step, field.Get(&shared)) // it was accepted once already
			}
		}
		if step.Preset == ReadOnly && len(own.AllowCommands) == 0 {
			step.AllowCommands = nil
		}
		chain[i] = step.Step
	}
	return chain
}

// PlanningRunsProgram reports whether it takes the items command, or Claude Code itself, to plan the sweep.
func (s Spec) PlanningRunsProgram() bool {
	return s.ItemsCommand != "" || slices.ContainsFunc(s.Chain(), Step.Custom)
}

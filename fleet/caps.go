package fleet

// Caps are the limits that Claude Code holds a session to.
type Caps struct {
	Concurrency Cap
	Depth       Cap
	PerSession  Cap
	BudgetUSD   Cap     // --max-budget-usd
	BudgetUsed  float64 // what Claude Code has counted against BudgetUSD
	AgentModel  ModelOverride
	Ignored     []string // the settings that could not be read, each with the reason
}

// Cap is one limit and where it came from.
type Cap struct {
	Limit  *float64 // nil for no cap
	Source string
}

// ModelOverride is the model set for a session's agents.
type ModelOverride struct {
	Model  string // empty when agents inherit their parent's
	Forced bool   // it also overrides the model that a spawn asks for
	Source string
}

package fleet

import (
	"cmp"
)

// Override is what a retry changes of the plan, for some items. What is empty stays as it was.
type Override struct {
	Prompt string `json:"prompt,omitempty"`
	Verify string `json:"verify,omitempty"`
	Model  string `json:"model,omitempty"`
}

// Over returns the override with what it leaves out taken from an earlier one.
func (r Override) Over(earlier Override) Override {
	return Override{cmp.Or(r.Prompt, earlier.Prompt), cmp.Or(r.Verify, earlier.Verify), cmp.Or(r.Model, earlier.Model)}
}

// Retry asks for items that have ended to run again: afresh or, with a note, in their own sessions.
type Retry struct {
	Items []int `json:"items"` // by index
	Override
	Note string `json:"note,omitempty"`
	Rest bool   `json:"rest,omitempty"` // the override also holds for the items that have not begun
}

// SweepLimits are what a resume can raise. Zero is no limit.
type SweepLimits struct {
	Budget     float64 `json:"budget_usd,omitempty"`
	ItemBudget float64 `json:"item_budget_usd,omitempty"`
	MaxTurns   int     `json:"max_turns,omitempty"`

	WaitForQuota bool `json:"wait_for_quota,omitempty"`
}

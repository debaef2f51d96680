package schema

import "fleettop/fleet"

// Applied is the JSON of sweep apply.
type Applied struct {
	Branch    string     `json:"branch"`
	Items     []string   `json:"items"`
	Conflicts []Conflict `json:"conflicts"`
	Missing   []Missing  `json:"missing"`
}

// NewApplied describes what apply did.
func NewApplied(applied fleet.Applied) Applied {
	return Applied{
		Branch:    applied.Branch,
		Items:     NeverNull(applied.Items),
		Conflicts: each(applied.Conflicts, func(c fleet.Conflict) Conflict { return Conflict(c) }),
		Missing:   each(applied.Missing, func(m fleet.Missing) Missing { return Missing(m) }),
	}
}

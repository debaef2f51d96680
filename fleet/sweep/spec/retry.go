package spec

import (
	"cmp"
	"errors"
	"slices"

	"fleettop/fleet"
)

// MainStep is the index of the step whose prompt a retry replaces: the last that edits, or else the last.
func (p Plan) MainStep() int {
	if last := p.LastEdit(); last >= 0 {
		return last
	}
	return len(p.Workers) - 1
}

// Overridden returns the plan as it stands for an item that has a revision.
func (p Plan) Overridden(override fleet.Override) Plan {
	p.Spec.Verify = cmp.Or(override.Verify, p.Spec.Verify)
	p.Workers = slices.Clone(p.Workers)
	for i := range p.Workers {
		p.Workers[i].Model = cmp.Or(override.Model, p.Workers[i].Model)
	}
	main := &p.Workers[p.MainStep()]
	main.Prompt = cmp.Or(override.Prompt, main.Prompt)
	return p
}

// CheckRetry finds the faults of a retry that need no look at the items' states.
func (p Plan) CheckRetry(retry fleet.Retry) error {
	switch {
	case len(retry.Items) == 0:
		return errors.New("there is no such item to retry")
	case retry.Note != "" && retry.Override != fleet.Override{}:
		return Errorf("note", "it goes on in the worker's session, and a new prompt, verify or model starts afresh; "+
			"give one or the other")
	case retry.Verify != "" && p.Repo == nil:
		return Errorf("verify", "this sweep edits nothing, so there is nothing to verify")
	}
	if err := CheckCommand(retry.Verify, p.Columns); err != nil {
		return Errorf("verify", "%w", err)
	}
	if retry.Prompt == "" {
		return nil
	}
	if len(retry.Items) == 1 && !retry.Rest { // it may name its one item outright
		retry.Prompt += " " + itemMark
	}
	return CheckPrompt(retry.Prompt, p.MainStep() == 0, p.Columns)
}

package spec

import (
	"cmp"
	"errors"
	"slices"
)

// Revision is what a retry changes of the plan, for some items. What is empty stays as it was.
type Revision struct {
	Prompt string `json:"prompt,omitempty"`
	Verify string `json:"verify,omitempty"`
	Model  string `json:"model,omitempty"`
}

// Over returns the revision with what it leaves out taken from an earlier one.
func (r Revision) Over(earlier Revision) Revision {
	return Revision{cmp.Or(r.Prompt, earlier.Prompt), cmp.Or(r.Verify, earlier.Verify), cmp.Or(r.Model, earlier.Model)}
}

// Retry asks for items that have ended to run again: afresh or, with a note, in their own sessions.
type Retry struct {
	Items []int `json:"items"` // by index
	Revision
	Note string `json:"note,omitempty"`
	Rest bool   `json:"rest,omitempty"` // the revision also holds for the items that have not begun
}

// MainStep is the index of the step whose prompt a retry replaces: the last that edits, or else the last.
func (p Plan) MainStep() int {
	if last := p.LastEdit(); last >= 0 {
		return last
	}
	return len(p.Workers) - 1
}

// Revised returns the plan as it stands for an item that has a revision.
func (p Plan) Revised(revision Revision) Plan {
	p.Spec.Verify = cmp.Or(revision.Verify, p.Spec.Verify)
	p.Workers = slices.Clone(p.Workers)
	for i := range p.Workers {
		p.Workers[i].Model = cmp.Or(revision.Model, p.Workers[i].Model)
	}
	main := &p.Workers[p.MainStep()]
	main.Prompt = cmp.Or(revision.Prompt, main.Prompt)
	return p
}

// CheckRetry finds the faults of a retry that need no look at the items' states.
func (p Plan) CheckRetry(retry Retry) error {
	switch {
	case len(retry.Items) == 0:
		return errors.New("there is no such item to retry")
	case retry.Note != "" && retry.Revision != Revision{}:
		return Errorf("note", "it goes on in the worker's session, and a new prompt, verify or model starts afresh; give one or the other")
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

package wire

import (
	"slices"

	"fleettop/fleet"
	"fleettop/internal/jsontext"
)

// Update is how a host's fleet differs from what its client has. What is nil has not changed.
type Update struct {
	Loading  bool
	More     bool              // there was not room for all
	Files    *Files            `json:",omitempty"`
	Control  *fleet.Control    `json:",omitempty"` // without the three below, which change at other times
	Budgets  *[]fleet.Limit    `json:",omitempty"`
	Log      *[]fleet.LogEntry `json:",omitempty"`
	Notices  []string          `json:",omitempty"` // the new ones
	Sessions []SessionUpdate   `json:",omitempty"`
	Sweeps   []SweepUpdate     `json:",omitempty"`
	Gone     []string          `json:",omitempty"` // the ids of sessions and sweeps
}

// Files is what a snapshot says of the reading itself.
type Files struct {
	Roots    []fleet.Root
	Unpriced []string
	Damage   []fleet.Damage
	Problems []fleet.Problem
}

// SessionUpdate is a session that is new or has changed.
type SessionUpdate struct {
	ID      string
	Session *fleet.Session `json:",omitempty"` // without its agents and charges
	Charges *Charges       `json:",omitempty"`
	Order   *[]string      `json:",omitempty"` // the ids of its agents
	Agents  []AgentUpdate  `json:",omitempty"`
}

// AgentUpdate is an agent that is new or has changed.
type AgentUpdate struct {
	ID      string
	Agent   *fleet.Agent `json:",omitempty"` // without its charges and its place in the list
	Charges *Charges     `json:",omitempty"`
}

// SweepUpdate is a sweep that is new or has changed.
type SweepUpdate struct {
	Sweep fleet.Sweep // without its items
	Count int
	Items map[int]fleet.SweepItem `json:",omitempty"` // those that have changed
}

// Charges replaces a thread's from an index on.
type Charges struct {
	From   int
	Models []string
	Rows   []chargeRow
}

// chargeRow is a charge as numbers: the time, the dollars, the model, the four counts and the flags.
type chargeRow [8]float64

const (
	unpriced = 1 << iota
	atLeast
	unwritten
)

func flagIf(set bool, flag int) int {
	if set {
		return flag
	}
	return 0
}

func modelOf(charge *fleet.Charge) string {
	if charge.Model == nil {
		return ""
	}
	return *charge.Model
}

// chargesBetween returns nil if there is no difference.
func chargesBetween(before, now []fleet.Charge) *Charges {
	from := 0
	if len(before) > 0 && len(now) >= len(before) && &before[0] == &now[0] { // charges only grow in place
		from = len(before)
	}
	for ; from < min(len(before), len(now)); from++ {
		old := before[from]
		old.Model = now[from].Model
		if old != now[from] || modelOf(&before[from]) != modelOf(&now[from]) {
			break
		}
	}
	if from == len(before) && from == len(now) {
		return nil
	}
	change := &Charges{From: from}
	for _, c := range now[from:] {
		if !slices.Contains(change.Models, modelOf(&c)) {
			change.Models = append(change.Models, modelOf(&c))
		}
		flags := flagIf(c.Unpriced, unpriced) | flagIf(c.AtLeast, atLeast) | flagIf(c.Unwritten, unwritten)
		change.Rows = append(change.Rows, chargeRow{
			float64(c.AtMilli), c.SafeUSD, float64(slices.Index(change.Models, modelOf(&c))),
			float64(c.Input), float64(c.Output), float64(c.CacheRead), float64(c.CacheWrite), float64(flags),
		})
	}
	return change
}

// applyTo leaves the charges that earlier snapshots share as they are.
func (c *Charges) applyTo(charges []fleet.Charge) []fleet.Charge {
	if c == nil {
		return charges
	}
	if c.From < len(charges) {
		charges = slices.Clip(charges[:max(c.From, 0)])
	}
	for _, row := range c.Rows {
		flags := int(row[7])
		charge := fleet.Charge{
			AtMilli: jsontext.PlausibleMilli(int64(row[0])), SafeUSD: dollars(row[1]),
			Input: uint32(row[3]), Output: uint32(row[4]), CacheRead: uint32(row[5]), CacheWrite: uint32(row[6]),
			Unpriced: flags&unpriced != 0, AtLeast: flags&atLeast != 0, Unwritten: flags&unwritten != 0,
		}
		if model := int(row[2]); model >= 0 && model < len(c.Models) && c.Models[model] != "" {
			charge.Model = &c.Models[model]
		}
		charges = append(charges, charge)
	}
	return charges
}

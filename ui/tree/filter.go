package tree

import (
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
)

// Filter is a list of tests that a row must all pass. The zero Filter passes every row.
type Filter []func(*Row) bool

// ParseFilter reads words such as `wise status:running,waiting model:opus cost>0.5 -test`.
// A word that it cannot read is left out and named in the error.
func ParseFilter(text string) (Filter, error) {
	var filter Filter
	var fault error
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		rest, negated := strings.CutPrefix(word, "-")
		test, err := parseWord(rest)
		switch {
		case err != nil:
			fault = err
		case test == nil:
		case negated:
			filter = append(filter, func(r *Row) bool { return !test(r) })
		default:
			filter = append(filter, test)
		}
	}
	return filter, fault
}

func (f Filter) passes(r *Row) bool {
	for _, test := range f {
		if !test(r) {
			return false
		}
	}
	return true
}

// parseWord returns no test for a word that is still being typed, such as "model:".
func parseWord(word string) (func(*Row) bool, error) {
	if bound, ok := strings.CutPrefix(word, "cost"); ok && strings.IndexAny(bound, ":<>") == 0 {
		return parseCost(bound)
	}
	name, value, named := strings.Cut(word, ":")
	field := fieldNamed(name)
	if !named || field == nil {
		return parseText(word), nil
	}
	wanted := strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
	if len(wanted) == 0 {
		return nil, nil
	}
	return func(r *Row) bool {
		text := strings.ToLower(field(r))
		return slices.ContainsFunc(wanted, func(w string) bool { return strings.Contains(text, w) })
	}, nil
}

func parseCost(bound string) (func(*Row) bool, error) {
	number := strings.TrimLeft(bound, ":<>=$")
	if number == "" || number == "." {
		return nil, nil
	}
	limit, ok := fleet.ParseUSD(number)
	if !ok {
		return nil, fmt.Errorf("%q is not an amount; write cost>0.5 or cost<2", number)
	}
	if strings.Contains(bound, "<") {
		return func(r *Row) bool { return r.Spend().USD <= limit }, nil
	}
	return func(r *Row) bool { return r.Spend().USD >= limit }, nil
}

func fieldNamed(name string) func(*Row) string {
	switch name {
	case "status":
		return statuses
	case "model":
		return func(r *Row) string { return r.Model() }
	case "project":
		return func(r *Row) string { return folder(r.Node) }
	case "host":
		return func(r *Row) string { return fleet.HostLabel(r.Origin().Host) }
	case "type":
		return func(r *Row) string { return kind(r.Node) }
	case "id":
		return func(r *Row) string { return r.ID() }
	case "warning":
		return warningKinds
	}
	return nil
}

func parseText(word string) func(*Row) bool {
	const shortestID = 6 // a shorter word would match ids by chance
	if word == "" {
		return nil
	}
	return func(r *Row) bool {
		isID := len(word) >= shortestID && strings.HasPrefix(r.ID(), word)
		return isID || strings.Contains(strings.ToLower(searchText(r)), word)
	}
}

// searchText leaves out what a thread is doing now: a parent that is spawning an agent would
// match that agent's name, and take the cursor that was meant for it.
func searchText(r *Row) string {
	if r.IsSession() {
		return r.Name() + " " + r.Session.Title + " " + r.Where()
	}
	return r.Name()
}

func folder(n fleet.Node) string {
	if n.Sweep != nil {
		return n.Sweep.Dir
	}
	return n.Session.Cwd
}

func kind(n fleet.Node) string {
	switch {
	case n.Sweep != nil:
		return "sweep"
	case n.Run != nil:
		return "workflow"
	case n.Agent != nil:
		return n.Agent.Type + " " + string(n.Agent.Kind)
	}
	return "session"
}

func warningKinds(r *Row) string {
	var kinds strings.Builder
	for _, w := range r.Warnings {
		kinds.WriteString("any " + string(w.Kind) + " ")
	}
	return kinds.String()
}

// statuses is the word that a row shows and the status that this refines, such as "asks" and "idle".
func statuses(r *Row) string {
	switch {
	case r.Agent != nil && r.Agent.CutOff():
	case r.Agent != nil:
		return r.Status() + " " + string(r.Agent.Status)
	case r.IsSession():
		return r.Status() + " " + string(r.Session.Status)
	}
	return r.Status()
}

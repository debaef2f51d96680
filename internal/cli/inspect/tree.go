package inspect

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/cli/output"
	"fleettop/internal/humanize"
)

const (
	nameWidth  = 48
	nowWidth   = 60
	deepestFan = 8 // below this depth a number stands in for the indentation
)

type treePrinter struct {
	output.Table
	now time.Time
}

func printTree(w io.Writer, snapshot *fleet.Snapshot, chosen selection) error {
	p := treePrinter{Table: output.Table{Align: "llllrrrrl"}, now: snapshot.At}
	p.Add("ID", "AGENT", "STATUS", "MODEL", "TOKENS", "COST", "TREE", "AGE", "NOW")
	p.nodes(chosen, snapshot.Sweeps)
	for _, warning := range chosen.warnings() {
		culprit := fleet.ShortID(warning.SessionID)
		if len(warning.AgentIDs) > 0 {
			culprit = warning.AgentIDs[0]
		}
		p.Add(culprit, "warning: "+warning.Seen+". "+warning.Advice)
	}
	for _, budget := range snapshot.Control.Budgets {
		if budget.Fired {
			p.Add(budget.Ref().Short(), fmt.Sprintf("spent: %s of %s, then %s (%s)",
				humanize.USD(budget.Used), humanize.USD(budget.Max), budget.Then, budget.By))
		}
	}
	total := chosen.total()
	p.Add("", fmt.Sprintf("%s, %s, %s tokens, %s", humanize.Plural(len(chosen), "session"),
		humanize.Plural(chosen.agentCount(), "agent"), humanize.Count(total.Tokens.Sum()), humanize.Spend(total)))
	return p.Print(w)
}

// nodes adds what was chosen. A sweep's workers stand together, where the first of them would.
func (p *treePrinter) nodes(chosen selection, sweeps []*fleet.Sweep) {
	byRef := map[fleet.Ref]*fleet.Sweep{}
	for _, sweep := range sweeps {
		byRef[sweep.Ref()] = sweep
	}
	sweepOf := func(s *fleet.Session) *fleet.Sweep { return byRef[fleet.Ref{Origin: s.Origin, ID: s.SweepID}] }
	workers := map[*fleet.Sweep][]*fleet.Session{}
	for _, node := range chosen {
		sweep := sweepOf(node.Session)
		workers[sweep] = append(workers[sweep], node.Session)
	}
	for _, node := range chosen {
		switch sweep := sweepOf(node.Session); {
		case !node.IsSession():
			p.branch(node, "", "")
		case sweep == nil:
			p.session(node)
		case workers[sweep][0] == node.Session:
			p.row(fleet.Node{Sweep: sweep}, "sweep ")
			p.branches(sweep.Workers(workers[sweep]), "")
		}
	}
}

func (p *treePrinter) session(node fleet.Node) {
	s := node.Session
	p.row(node, filepath.Base(s.Cwd)+" · ")
	if s.Live() || len(s.Agents) > 0 || s.ForkedFrom != "" {
		p.Add("", gaugesText(s))
	}
	p.branches(node.Children(), "")
}

func (p *treePrinter) branches(nodes []fleet.Node, indent string) {
	for i, node := range nodes {
		twig, trunk := "├ ", "│ "
		if i == len(nodes)-1 {
			twig = "└ "
			trunk = "  "
		}
		if node.Agent != nil && node.Agent.Depth >= deepestFan {
			twig += strconv.Itoa(node.Agent.Depth) + ": "
			trunk = ""
		}
		p.branch(node, indent+twig, indent+trunk)
	}
}

// branch adds a node after a prefix, and all under it after an indent.
func (p *treePrinter) branch(node fleet.Node, prefix, indent string) {
	if node.Run != nil {
		prefix += "workflow "
	}
	p.row(node, prefix)
	p.branches(node.Children(), indent)
}

func (p *treePrinter) row(node fleet.Node, prefix string) {
	var model, tokens, ownCost, age string
	if thread := node.Thread(); thread != nil {
		model = output.Shorten(node.Model(), nameWidth/2)
		tokens = humanize.Count(thread.Own.Tokens.Sum())
		ownCost = humanize.Spend(thread.Own)
	}
	if length, known := node.Age(p.now); known {
		age = humanize.Duration(length)
	}
	name := output.Shorten(prefix+node.Name(), nameWidth)
	doing := output.Shorten(nowText(node), nowWidth)
	id := node.ID()
	if node.IsSession() {
		id = node.Ref().Short()
	} else if node.Sweep != nil {
		id = node.Ref().String()
	}
	p.Add(id, name, node.Status(), model, tokens, ownCost, humanize.Spend(node.Spend()), age, doing)
}

func nowText(node fleet.Node) string {
	switch sweep, run, agent := node.Sweep, node.Run, node.Agent; {
	case sweep != nil:
		return fmt.Sprintf("%d/%d done, %d failed", sweep.Done(), len(sweep.Items), sweep.Failed)
	case run != nil && run.Error != "":
		return run.Error
	case run != nil:
		return "running " + againstCap(run.Running,
			run.Concurrency) + " · spawned " + againstCap(run.Spawned, run.Total)
	case agent != nil && agent.KillIgnored:
		return "the kill did not take; " + cmp.Or(agent.Now, agent.Error)
	case agent != nil:
		return cmp.Or(agent.Now, agent.Error)
	}
	return node.Session.Now
}

func gaugesText(s *fleet.Session) string {
	parts := []string{
		"running " + againstCap(s.Running, s.Caps.Concurrency), "depth " + againstCap(s.Depth, s.Caps.Depth),
		"spawned " + againstCap(len(s.Agents), s.Caps.PerSession),
	}
	note := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	note(s.RefusedSpawns > 0, "refused "+strconv.Itoa(s.RefusedSpawns))
	if limit := s.Caps.BudgetUSD.Limit; limit != nil {
		parts = append(parts, "budget "+humanize.USD(s.Caps.BudgetUsed)+"/"+humanize.USD(*limit))
	}
	if s.ReportedCostUSD != nil {
		parts = append(parts, "Claude Code's total "+humanize.USD(*s.ReportedCostUSD))
	}
	note(s.ForkedFrom != "", "fork of "+fleet.ShortID(s.ForkedFrom))
	note(s.SweepID != "", "worker of sweep "+s.SweepID)
	note(s.Halted, "halted")
	note(s.Frozen, "frozen")
	note(s.Pausing, "pause set")
	return strings.Join(parts, " · ")
}

func againstCap(used int, limit fleet.Cap) string {
	if limit.Limit == nil {
		return strconv.Itoa(used)
	}
	return fmt.Sprintf("%d/%.0f", used, *limit.Limit)
}

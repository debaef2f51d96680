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
			p.Add(fleet.ShortID(budget.Target), fmt.Sprintf("spent: %s of %s, then %s (%s)",
				humanize.USD(budget.SpentUSD), humanize.USD(budget.LimitUSD), budget.Then, budget.Source))
		}
	}
	total := chosen.total()
	p.Add("", fmt.Sprintf("%s, %s, %s tokens, %s", humanize.Plural(len(chosen), "session"),
		humanize.Plural(chosen.agentCount(), "agent"), humanize.Count(total.Tokens.Sum()), output.CostText(total)))
	return p.Print(w)
}

// nodes adds what was chosen. A sweep's workers stand together, where the first of them would.
func (p *treePrinter) nodes(chosen selection, sweeps []*fleet.Sweep) {
	sweepOf := map[string]*fleet.Sweep{}
	for _, sweep := range sweeps {
		sweepOf[sweep.ID] = sweep
	}
	workers := map[*fleet.Sweep][]*fleet.Session{}
	for _, node := range chosen {
		sweep := sweepOf[node.Session.SweepID]
		workers[sweep] = append(workers[sweep], node.Session)
	}
	for _, node := range chosen {
		switch sweep := sweepOf[node.Session.SweepID]; {
		case node.Agent != nil:
			p.agent(node.Agent, "", "")
		case node.Run != nil:
			p.run(node.Run, "", "")
		case sweep == nil:
			p.session(node.Session)
		case workers[sweep][0] == node.Session:
			p.sweep(sweep, workers[sweep])
		}
	}
}

func (p *treePrinter) sweep(s *fleet.Sweep, workers []*fleet.Session) {
	progress := fmt.Sprintf("%d/%d done, %d failed", s.Done(), len(s.Items), s.Failed)
	p.Add(s.ID, output.Shorten("sweep "+s.Name, nameWidth), string(s.Status), "", "", "", humanize.Cost(s.CostUSD, s.Unpriced, false), p.age(s.Started), progress)
	for i, worker := range workers {
		branch, trunk := branches("", i == len(workers)-1)
		p.thread(fleet.ShortID(worker.ID), branch+worker.Title, string(worker.Status), &worker.Thread, worker.Now)
		p.below(worker, trunk)
	}
}

func (p *treePrinter) thread(id, name, status string, t *fleet.Thread, now string) {
	p.Add(id, output.Shorten(name, nameWidth), status, output.Shorten(fleet.ShortModel(t.Model), nameWidth/2), humanize.Count(t.Own.Tokens.Sum()),
		output.CostText(t.Own), output.CostText(t.Tree), p.age(t.Started), output.Shorten(now, nowWidth))
}

func (p *treePrinter) age(started time.Time) string {
	if started.IsZero() {
		return ""
	}
	return humanize.Duration(p.now.Sub(started))
}

func (p *treePrinter) session(s *fleet.Session) {
	p.thread(fleet.ShortID(s.ID), filepath.Base(s.Cwd)+" · "+s.Title, string(s.Status), &s.Thread, s.Now)
	if s.Live() || len(s.Agents) > 0 || s.ForkedFrom != "" {
		p.Add("", gaugesText(s))
	}
	p.below(s, "")
}

// below adds a session's workflow runs and agents.
func (p *treePrinter) below(s *fleet.Session, indent string) {
	for i, run := range s.Runs {
		branch, trunk := branches(indent, i == len(s.Runs)-1 && len(s.Children) == 0)
		p.run(run, branch, trunk)
	}
	p.agents(s.Children, indent)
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

// branches returns what goes before a node's name, and before those of all under it.
func branches(indent string, last bool) (branch, trunk string) {
	if last {
		return indent + "└ ", indent + "  "
	}
	return indent + "├ ", indent + "│ "
}

func (p *treePrinter) run(r *fleet.Run, branch, trunk string) {
	now := "running " + againstCap(r.Running, r.Concurrency) + " · spawned " + againstCap(len(r.Children), r.Total)
	p.Add(r.ID, output.Shorten(branch+"workflow "+r.Name, nameWidth), string(r.Status), "", "", "", output.CostText(r.Tree), p.age(r.Started), now)
	p.agents(r.Children, trunk)
}

func (p *treePrinter) agents(agents []*fleet.Agent, indent string) {
	for i, a := range agents {
		branch, trunk := branches(indent, i == len(agents)-1)
		if a.Depth >= deepestFan {
			branch, trunk = branch+strconv.Itoa(a.Depth)+": ", indent
		}
		p.agent(a, branch, trunk)
	}
}

func (p *treePrinter) agent(a *fleet.Agent, branch, trunk string) {
	now := cmp.Or(a.Now, a.Error)
	if a.KillIgnored {
		now = "the kill did not take; " + now
	}
	p.thread(a.ID, branch+a.Description, string(a.Status), &a.Thread, now)
	p.agents(a.Children, trunk)
}

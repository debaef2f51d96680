package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/tree"
)

// facts describes the node, giving each long text at most so many lines. With no such limit it
// also gives the facts that are seldom wanted.
func (p *detailsPane) facts(s scene, mostLines int) []draw.Line {
	f := facts{width: s.width, label: 9}
	node, whole := p.node, mostLines == toTheEnd
	long := func(label string, style theme.Style, text string) {
		if !whole {
			text = strings.Join(strings.Fields(text[:min(len(text), 4*mostLines*s.width)]), " ")
		}
		f.block(label, draw.Head(draw.Wrap(style, text, f.room()), mostLines, f.room()))
	}
	if node.Run != nil {
		writeRun(s, node, &f)
		return f.lines
	}
	if node.Agent != nil {
		long("Error", theme.Danger, node.Agent.Error)
		long("Kill", theme.Danger, hintIf(node.Agent.KillIgnored && tree.Live(node), "It did not take: the agent has run tools since. Hooks may be off in this session; E ends the session."))
	}
	for _, w := range node.Session.Warnings {
		if node.Agent == nil && whole || slices.Contains(w.AgentIDs, node.ID()) && (whole || singlesOut(&w)) {
			long("Warning", theme.Warn, strings.TrimSuffix(w.Seen, ".")+". "+w.Advice)
		}
	}
	p.writeOrigin(s, &f)
	writeSpend(s, node, &f)
	long("Tools", theme.Text, toolsUsed(p.details.ToolsUsed))
	long("Prompt", theme.Text, p.details.Prompt)
	long("Result", theme.Good, p.details.Result)
	long("Allowed", theme.Muted, strings.Join(p.details.ToolsAllowed, ", "))
	if p.err != nil {
		long("Unread", theme.Danger, p.err.Error())
	}
	if whole {
		f.text("Id", theme.Text, node.ID())
		f.text("Folder", theme.Text, node.Session.Cwd)
		f.text("Defined", theme.Text, p.details.DefinitionFile)
		f.text("Files", theme.Muted, strings.Join(node.Thread().Files, "\n"))
		f.text("Resume", theme.Info, p.details.ResumeCommand)
		f.text("Fork", theme.Info, p.details.ForkCommand)
	}
	return f.lines
}

func (p *detailsPane) writeOrigin(s scene, f *facts) {
	node, session := p.node, p.node.Session
	started := draw.Text(theme.Muted, s.clock.stamp(tree.Lifetime(node).Start)+", "+age(s.clock, node))
	if agent := node.Agent; agent != nil {
		f.line("From", draw.Join(" · ", draw.Text(theme.Text, parentName(node)).Clip(f.room()/2), draw.Text(theme.Muted, "depth "+strconv.Itoa(agent.Depth)), started, draw.Text(theme.Muted, agent.Phase)))
		kind := draw.Join(" · ", draw.Text(theme.Text, cmp.Or(agent.Type, string(agent.Kind))), draw.Text(theme.Text, agent.Model))
		f.line("Type", draw.Join(" · ", kind, draw.Text(theme.Muted, p.details.DefinitionFile).ClipLeft(f.room()-kind.Width()-3)))
		return
	}
	var pid draw.Line
	if session.Process != nil {
		pid = draw.Text(theme.Muted, "pid "+strconv.Itoa(session.Process.PID))
	}
	f.line("Session", draw.Join(" · ", draw.Text(theme.Text, tree.Project(session)), started, draw.Text(theme.Muted, session.Version), pid, sessionState(session)))
	if session.ForkedFrom != "" {
		f.line("Fork of", draw.Text(theme.Text, originName(s.snapshot, session)))
	}
	f.line("Model", draw.Text(theme.Text, session.Model))
}

func parentName(node fleet.Node) string {
	for _, other := range node.Session.Agents {
		if other.ID == node.Agent.ParentID {
			return tree.Name(fleet.Node{Agent: other})
		}
	}
	if run := runOf(node); run != nil {
		return "workflow " + run.Name
	}
	return "the main thread"
}

func writeSpend(s scene, node fleet.Node, f *facts) {
	thread := node.Thread()
	tokens := thread.Own.Tokens
	cost := draw.Text(theme.Bold, tree.Cost(thread.Own))
	if thread.Tree.Responses > thread.Own.Responses {
		cost = cost.Add(theme.Muted, " own · ").Add(theme.Bold, tree.Cost(thread.Tree)).Add(theme.Muted, " in all")
	}
	f.line("Cost", cost.Add(theme.Muted, " · "+humanize.Plural(thread.Own.Responses, "response")))
	if reported := node.Session.ReportedCostUSD; reported != nil && node.Agent == nil {
		f.line("", draw.Text(theme.Text, humanize.USD(*reported)).Add(theme.Muted, " by Claude Code's own total"))
	}
	if budget := budgetOn(s.snapshot, node.ID()); budget != nil {
		f.line("Budget", gauge("", budget.SpentUSD/budget.LimitUSD, 16, spentOf(budget.SpentUSD, budget.LimitUSD)).Add(theme.Muted, " · then "+string(budget.Then)))
	}
	if tokens.Prompt() == 0 {
		return
	}
	count := func(n int64, what string) draw.Line {
		return draw.Text(theme.Text, humanize.Count(n)).Add(theme.Muted, what)
	}
	f.line("Tokens", draw.Join(" · ", count(tokens.Input, " in"), count(tokens.Output, hintIf(thread.Own.AtLeast, "+")+" out"),
		count(tokens.CacheRead, " cache read"), count(tokens.CacheWrite, " cache write")))
	context := draw.Text(theme.Bold, humanize.Count(thread.ContextUsed))
	if thread.ContextWindow > 0 {
		context = gauge("", float64(thread.ContextUsed)/float64(thread.ContextWindow), 16, humanize.Count(thread.ContextUsed)+"/"+humanize.Count(thread.ContextWindow))
	}
	f.line("Context", context.Add(theme.Muted, fmt.Sprintf(" · cache hit rate %d%%", 100*tokens.CacheRead/tokens.Prompt())))
}

func toolsUsed(tools []fleet.ToolCount) string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = fmt.Sprintf("%s ×%d", tool.Name, tool.Calls)
	}
	return strings.Join(names, ", ")
}

func writeRun(s scene, node fleet.Node, f *facts) {
	run := node.Run
	f.line("Session", sessionTitle(node.Session))
	f.text("Id", theme.Text, run.ID)
	f.text("Started", theme.Text, s.clock.stamp(run.Started)+", "+age(s.clock, node))
	f.text("Cost", theme.Bold, tree.Cost(run.Tree)+" for "+tokenCount(run.Tree)+" tokens")
	f.line("Running", capGauge("", run.Running, run.Concurrency, 20))
	for _, phase := range run.Phases {
		bar := draw.Bar(theme.Accent, float64(phase.Ended)/float64(phase.Agents), 20)
		f.line("Phase", bar.Add(theme.Bold, fmt.Sprintf(" %d/%d ", phase.Ended, phase.Agents)).Add(theme.Text, phase.Title))
	}
}

package details

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/gauges"
	"fleettop/ui/kit"
)

// facts describes the node, giving each long text at most so many lines. With no such limit it
// also gives the facts that are seldom wanted.
func (p *Pane) facts(s kit.Scene, mostLines int) []draw.Line {
	f := draw.Facts{Width: s.Width, Label: 9}
	node := p.node
	whole := mostLines == kit.ToTheEnd
	long := func(label string, style theme.Style, text string) {
		if !whole {
			text = strings.Join(strings.Fields(text[:min(len(text), 4*mostLines*s.Width)]), " ")
		}
		f.Block(label, draw.Head(draw.Wrap(style, text, f.Room()), mostLines, f.Room()))
	}
	if node.Run != nil {
		writeRun(s, node, &f)
		return f.Lines
	}
	if node.Agent == nil {
		long("Error", theme.Danger, node.Session.Error)
	} else {
		long("Error", theme.Danger, node.Agent.Error)
		if node.IgnoresStop() {
			long("Kill", theme.Danger, "It did not take: the agent has run tools since. Hooks may be off in this "+
				"session; "+s.Keys.Label(kit.KeyEnd)+" ends the session.")
		}
	}
	for _, w := range node.Session.Warnings {
		if node.Agent == nil && whole || slices.Contains(w.AgentIDs, node.ID()) && (whole || describe.SinglesOut(&w)) {
			long("Warning", theme.Warn, strings.TrimSuffix(w.Seen, ".")+". "+w.Advice)
		}
	}
	p.writeOrigin(s, &f)
	writeSpend(s, node, &f)
	long("Tools", theme.Text, toolsUsed(p.details.ToolsUsed))
	long("Changed", theme.Text, strings.Join(p.details.FilesChanged, ", "))
	long("Prompt", theme.Text, p.details.Prompt)
	if whole {
		f.Block("Result", draw.Markdown(theme.Good, p.details.Result, f.Room()))
	} else {
		long("Result", theme.Good, fleet.Gist(p.details.Result))
	}
	long("Allowed", theme.Muted, strings.Join(p.details.ToolsAllowed, ", "))
	if p.err != nil {
		long("Unread", theme.Danger, p.err.Error())
	}
	if whole {
		f.Text("Id", theme.Text, node.ID())
		f.Text("Folder", theme.Text, node.Session.Cwd)
		f.Text("Defined", theme.Text, p.details.DefinitionFile)
		f.Text("Files", theme.Muted, strings.Join(node.Thread().Files, "\n"))
		f.Text("Resume", theme.Info, p.details.Commands.Resume)
		f.Text("Fork", theme.Info, p.details.Commands.Fork)
	}
	return f.Lines
}

func (p *Pane) writeOrigin(s kit.Scene, f *draw.Facts) {
	node := p.node
	started := draw.Text(theme.Muted, s.Clock.Stamp(node.Lifetime().Start)+", "+describe.Age(s.Clock, node))
	if agent := node.Agent; agent != nil {
		parent := draw.Text(theme.Text, parentName(node)).Clip(f.Room() / 2)
		depth := draw.Text(theme.Muted, "depth "+strconv.Itoa(agent.Depth))
		f.Line("From", draw.Join(" · ", parent, depth, started, draw.Text(theme.Muted, agent.Phase)))

		kind := draw.Text(theme.Text, cmp.Or(agent.Type, string(agent.Kind)))
		kind = draw.Join(" · ", kind, draw.Text(theme.Text, agent.Model))
		file := draw.Text(theme.Muted, p.details.DefinitionFile).ClipLeft(f.Room() - kind.Width() - 3)
		f.Line("Type", draw.Join(" · ", kind, file))
		return
	}
	session := node.Session
	var pid draw.Line
	if session.Process != nil {
		pid = draw.Text(theme.Muted, "pid "+strconv.Itoa(session.Process.PID))
	}
	project := draw.Text(theme.Text, node.Where())
	version := draw.Text(theme.Muted, session.Version)
	f.Line("Session", draw.Join(" · ", project, started, version, pid, describe.SessionState(session)))
	if session.ForkedFrom != "" {
		f.Line("Fork of", draw.Text(theme.Text, describe.ForkOrigin(s.Snapshot, session)))
	}
	f.Line("Model", draw.Text(theme.Text, session.Model))
}

func parentName(node fleet.Node) string {
	if parent := node.Session.Parent(node.Agent); parent != nil {
		return fleet.Node{Agent: parent}.Name()
	}
	if run := node.WorkflowRun(); run != nil {
		return "workflow " + run.Name
	}
	return "the main thread"
}

func writeSpend(s kit.Scene, node fleet.Node, f *draw.Facts) {
	thread := node.Thread()
	tokens := thread.Own.Tokens
	cost := draw.Text(theme.Bold, humanize.Spend(thread.Own))
	if thread.Tree.Responses > thread.Own.Responses {
		cost = cost.Add(theme.Muted, " own · ").Add(theme.Bold, humanize.Spend(thread.Tree)).Add(theme.Muted, " in all")
	}
	f.Line("Cost", cost.Add(theme.Muted, " · "+humanize.Plural(thread.Own.Responses, "response")))
	if reported := node.Session.ReportedCostUSD; reported != nil && node.Agent == nil {
		f.Line("", draw.Text(theme.Text, humanize.USD(*reported)).Add(theme.Muted, " by Claude Code's own total"))
	}
	if budget := s.Snapshot.Control.BudgetOn(node.Ref()); budget != nil {
		gauge := gauges.Dollars("", budget.Used, budget.Max, 16)
		f.Line("Budget", gauge.Add(theme.Muted, " · then "+string(budget.Then)))
	}
	if tokens.Prompt() == 0 {
		return
	}
	count := func(n int64, what string) draw.Line {
		return draw.Text(theme.Text, humanize.Count(n)).Add(theme.Muted, what)
	}
	f.Line("Tokens", draw.Join(" · ",
		count(tokens.Input, " in"),
		count(tokens.Output, kit.If(thread.Own.AtLeast, "+")+" out"),
		count(tokens.CacheRead, " cache read"),
		count(tokens.CacheWrite, " cache write")))
	context := draw.Text(theme.Bold, humanize.Count(thread.ContextUsed))
	if thread.ContextWindow > 0 {
		reading := humanize.Count(thread.ContextUsed) + "/" + humanize.Count(thread.ContextWindow)
		context = gauges.Labelled("", float64(thread.ContextUsed)/float64(thread.ContextWindow), 16, reading)
	}
	f.Line("Context", context.Add(theme.Muted,
		fmt.Sprintf(" · cache hit rate %d%%", 100*tokens.CacheRead/tokens.Prompt())))
}

func toolsUsed(tools []fleet.ToolCount) string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = fmt.Sprintf("%s ×%d", tool.Name, tool.Calls)
	}
	return strings.Join(names, ", ")
}

func writeRun(s kit.Scene, node fleet.Node, f *draw.Facts) {
	run := node.Run
	f.Text("Error", theme.Danger, run.Error)
	f.Line("Session", describe.SessionTitle(node.Session))
	f.Text("Id", theme.Text, run.ID)
	f.Text("Started", theme.Text, s.Clock.Stamp(run.Started)+", "+describe.Age(s.Clock, node))
	f.Text("Cost", theme.Bold, humanize.Spend(run.Tree)+" for "+humanize.Tokens(run.Tree)+" tokens")
	f.Line("Running", gauges.Cap("", run.Running, run.Concurrency, 20))
	for _, phase := range run.Phases {
		bar := s.Progress(phase.Ended, phase.Agents, 20)
		bar = bar.Add(theme.Bold, fmt.Sprintf(" %d/%d ", phase.Ended, phase.Agents))
		f.Line("Phase", bar.Add(theme.Text, phase.Title))
	}
}

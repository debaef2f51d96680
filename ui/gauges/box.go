package gauges

import (
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

const (
	boxLines = 3
	gap      = "   "
	// BoxHeight is the most that a Box takes.
	BoxHeight = boxLines + 2
)

// Tell reports whether a node's Box has anything to say that its row does not.
func Tell(snapshot *fleet.Snapshot, node fleet.Node) bool {
	session := node.Session
	return node.Sweep != nil || len(session.Agents)+len(session.Runs)+session.RefusedSpawns > 0 ||
		session.Caps.BudgetUSD.Limit != nil || snapshot.Control.BudgetOn(session.Ref()) != nil ||
		session.Linked || session.Unreachable != ""
}

// Box shows a node's session, workflow run or sweep against its limits. A brief one does not name the
// sources of caps that are all defaults.
func Box(s kit.Scene, node fleet.Node, brief bool) string {
	inside := s.Sized(s.Width-kit.BoxMargin, boxLines)
	box := kit.Box{Style: theme.Border}
	if node.Sweep != nil {
		box.Title = describe.SweepTitle(node.Sweep)
		return box.Around(s, inside.Fill(sweepGauges(inside, node.Sweep)))
	}
	box.Corner = describe.SessionState(node.Session)
	if run := node.WorkflowRun(); run != nil {
		whole := fleet.Node{Session: node.Session, Run: run}
		box.Title = draw.Text(theme.Bold, "workflow "+whole.Name()).Add(theme.Muted, " · "+node.Where())
		return box.Around(s, inside.Fill(runGauges(inside, whole, node)))
	}
	box.Title = describe.SessionTitle(node.Session)
	if brief && hasDefaultCaps(node.Session) {
		inside.Height--
	}
	return box.Around(s, inside.Fill(sessionGauges(inside, node)))
}

func hasDefaultCaps(session *fleet.Session) bool {
	caps := &session.Caps
	isDefault := func(limit fleet.Cap) bool { return limit.Source == "" || strings.HasPrefix(limit.Source, "default") }
	return isDefault(caps.Concurrency) && isDefault(caps.Depth) && isDefault(caps.PerSession) &&
		caps.AgentModel.Model == "" && session.ForkedFrom == ""
}

func barWidth(s kit.Scene) int { return max(6, min(30, (s.Width-44)/2)) }

func sessionGauges(s kit.Scene, node fleet.Node) []draw.Line {
	session := node.Session
	caps := &node.Session.Caps
	refused := draw.Text(theme.Muted, "Refused 0")
	if session.RefusedSpawns > 0 {
		refused = draw.Text(theme.Muted, "Refused ").Add(theme.Danger|theme.Bold, strconv.Itoa(session.RefusedSpawns))
	}
	var counts draw.Line
	for _, bar := range []int{barWidth(s), barWidth(s) / 2, 0} {
		spawned := draw.Text(theme.Muted, "Spawned ").Add(theme.Bold, strconv.Itoa(len(session.Agents)))
		if caps.PerSession.Limit != nil {
			spawned = Cap("Spawned", len(session.Agents), caps.PerSession, bar/3)
		}
		running := Cap("Running", session.Running, caps.Concurrency, bar)
		depth := Cap("Depth", session.Depth, caps.Depth, bar/3)
		counts = draw.Join(gap, running, depth, spawned, refused)
		if counts.Width() <= s.Width {
			break
		}
	}
	return []draw.Line{counts, spendGauge(s, fleet.Node{Session: session}, node), capSources(s, session)}
}

func runGauges(s kit.Scene, node, selected fleet.Node) []draw.Line {
	run := node.Run
	counts := draw.JoinWithin(s.Width, gap,
		Cap("Running", run.Running, run.Concurrency, barWidth(s)),
		Cap("Started", len(node.Agents()), run.Total, barWidth(s)/2),
		draw.Text(theme.Muted, "running: "+run.Concurrency.Source))
	return []draw.Line{counts, spendGauge(s, node, selected), withLabel("Phases", describe.Phases(run))}
}

// capSources says where the limits came from, naming each source once.
func capSources(s kit.Scene, session *fleet.Session) draw.Line {
	caps := &session.Caps
	var sources []string
	names := map[string][]string{}
	note := func(name string, limit fleet.Cap) {
		if !slices.Contains(sources, limit.Source) && limit.Source != "" {
			sources = append(sources, limit.Source)
		}
		names[limit.Source] = append(names[limit.Source], name)
	}
	note("running", caps.Concurrency)
	note("depth", caps.Depth)
	if caps.PerSession.Limit != nil {
		note("spawned", caps.PerSession)
	}
	var line draw.Line
	if model := caps.AgentModel; model.Model != "" {
		line = draw.Text(theme.Info, describe.AgentModel(model))
	}
	if session.ForkedFrom != "" {
		fork := draw.Text(theme.Info, "fork of "+describe.ForkOrigin(s.Snapshot, session))
		line = draw.Join(" · ", line, fork.Clip(s.Width/2))
	}
	for _, source := range sources {
		line = draw.Join(" · ", line, draw.Text(theme.Muted, strings.Join(names[source], ", ")+": "+source))
	}
	return withLabel("Caps", line)
}

package describe

import (
	"fmt"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// SessionTitle heads what is shown of a session.
func SessionTitle(session *fleet.Session) draw.Line {
	project := draw.Text(theme.Accent|theme.Bold, fleet.Node{Session: session}.Where())
	name := draw.Text(theme.Bold, fleet.Node{Session: session}.Name()).Clip(60)
	return draw.Join(" · ", project, name, draw.Text(theme.Muted, session.Version))
}

// SessionState names the marks on a session, and the route by which an action reaches it.
func SessionState(session *fleet.Session) draw.Line {
	route := draw.Text(theme.Muted, "route: "+string(session.Route))
	switch {
	case !session.Live():
		return draw.Text(theme.Muted, "ended")
	case session.Unreachable != "":
		route = draw.Text(theme.Warn, "cannot be reached")
	case session.Route == fleet.RouteNone:
		route = draw.Text(theme.Muted, "no hook yet")
	}
	return draw.Join(" · ", SessionMarks(session), route)
}

// SessionMarks names the marks on a live session.
func SessionMarks(session *fleet.Session) draw.Line {
	if !session.Live() {
		return nil
	}
	return draw.Join(" ",
		draw.TextIf(session.Halted, theme.Danger, "halted"),
		draw.TextIf(session.Pausing, theme.Info, "paused"),
		draw.TextIf(session.Frozen, theme.Info, "frozen"))
}

// AgentModel says which model a session's agents are given.
func AgentModel(model fleet.ModelOverride) string {
	if model.Forced {
		return "agents forced to " + fleet.ShortModel(model.Model)
	}
	return "agents default to " + fleet.ShortModel(model.Model)
}

// ForkOrigin names the session whose history a fork copied.
func ForkOrigin(snapshot *fleet.Snapshot, fork *fleet.Session) string {
	name := fmt.Sprintf("%.8s", fork.ForkedFrom)
	if origin := snapshot.Session(fork.Origin, fork.ForkedFrom); origin != nil {
		name += " " + origin.Title
	}
	return name
}

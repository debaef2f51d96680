package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/sessionfs/digest"
)

// findTurnEnd tells apart the ways in which a main thread can be at rest.
func (b *builder) findTurnEnd() {
	s := b.session
	main := b.main.latest
	s.LastReply = b.facts.LastReply
	if main == nil {
		return
	}
	end := fleet.Need{Since: timeOf(main.PhaseAt)}
	replied := main.Phase == digest.Replied || main.Phase == digest.Spoke && s.Status != fleet.SessionBusy
	switch {
	case main.Phase == digest.APIError:
		s.Error = cmp.Or(main.Error, "the request failed")
		end.Kind = fleet.NeedFailed
		end.Text = s.Error
	case !replied || b.facts.RepliedAt != main.PhaseAt || s.LastReply == "":
		return
	case questionIn(s.LastReply) != "":
		end.Kind = fleet.NeedQuestion
		end.Text = questionIn(s.LastReply)
	case b.awaitsMore():
		return
	case b.heardOfFailure() != "":
		end.Kind = fleet.NeedFailed
		end.Text = b.heardOfFailure() + ". " + fleet.Gist(s.LastReply)
	default:
		end.Kind = fleet.NeedFinished
		end.Text = fleet.Gist(s.LastReply)
	}
	end.Topic = s.ID + " " + strconv.FormatInt(main.PhaseAt, 10)
	end.ID = fleet.NeedID(end.Topic)
	// Whoever resumed it has seen how it ended.
	end.Seen = slices.Contains(b.evidence.Seen, end.ID) || b.predatesProcess(main.PhaseAt)
	s.TurnEnd = &end
}

// heardOfFailure names a workflow run whose failure is what the last reply answers.
func (b *builder) heardOfFailure() string {
	const notifyLag = 10 * time.Second
	for _, run := range b.session.Runs {
		if run.Status == fleet.Failed && run.Ended.Add(notifyLag).UnixMilli() >= b.main.latest.HeardAt {
			return "workflow " + run.Name + ": " + cmp.Or(run.Error, "it failed")
		}
	}
	return ""
}

// awaitsMore reports whether work that the main thread started goes on, or has ended without its hearing of it.
func (b *builder) awaitsMore() bool {
	heardAt := b.main.latest.HeardAt
	unheard := slices.ContainsFunc(b.nodes, func(n *node) bool {
		if n.Kind == fleet.Teammate {
			return !n.Status.Ended() && n.Status != fleet.Idle
		}
		inBackground := n.parent == nil && n.spawn != nil && (n.spawn.Background || n.meta.Shape == "background")
		return !n.Status.Ended() || inBackground && n.latest.Last > heardAt
	})
	goesOn := func(run *fleet.Run) bool { return !run.Status.Ended() }
	return unheard || b.session.Status == fleet.SessionBusy || slices.ContainsFunc(b.session.Runs, goesOn)
}

// listTurnEnd puts the end of a turn in the inbox, and beside the session. A script deals with its own.
func (b *builder) listTurnEnd() {
	s := b.session
	if s.TurnEnd == nil {
		return
	}
	if len(s.Needs) == 0 {
		s.Now = s.TurnEnd.Text
	}
	if s.SweepID == "" && (s.Process == nil || !s.Process.Unattended) {
		s.Needs = append(s.Needs, *s.TurnEnd)
	}
}

// questionIn returns the question with which a reply ends, with any options listed after it.
func questionIn(reply string) string {
	lines := strings.Split(reply, "\n")
	for i, line := range slices.Backward(lines) {
		line = fleet.Gist(line)
		if end := strings.TrimRight(line, `)"'`); strings.HasSuffix(end, "?") || strings.HasSuffix(end, "？") {
			if at := strings.LastIndex(end, ". "); at >= 0 && len(end)-at > len(". Shall I?") {
				line = line[at+2:]
			}
			return strings.Join(strings.Fields(line+" "+strings.Join(lines[i+1:], " ")), " ")
		}
		marker, _, _ := strings.Cut(strings.TrimSpace(lines[i]), " ")
		isOption := marker == "-" || marker == "*" || len(marker) <= len("**10.") && strings.ContainsAny(marker, ".)")
		if line != "" && !isOption {
			break
		}
	}
	return ""
}

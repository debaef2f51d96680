package model

import (
	"cmp"
	"fmt"
	"slices"

	"fleettop/fleet"
	"fleettop/sessionfs/digest"
)

// runRecord is what the files hold of one workflow run.
type runRecord struct {
	spawn digest.Spawn // the call that started it, or last resumed it
	task  string       // the id of that call's task
	files []*digest.File
	end   ending
}

// gatherRuns sorts by run what the session and those linked to it hold, and finds how each ended.
func (b *builder) gatherRuns() {
	record := func(id string) *runRecord {
		if b.runs == nil {
			b.runs = map[string]*runRecord{}
		}
		if b.runs[id] == nil {
			b.runs[id] = &runRecord{}
		}
		return b.runs[id]
	}
	for _, site := range b.allSpawns {
		if site.Run == nil {
			continue
		}
		if run := record(site.Run.Run); site.At >= run.spawn.At {
			run.spawn = *site.Spawn
			run.task = site.Run.Task
		}
	}
	for _, session := range b.related {
		for _, file := range session.runs {
			run := record(file.RunID)
			run.files = append(run.files, file)
		}
	}
	for _, run := range b.runs {
		run.findEnd(b.ends[run.task])
	}
}

func (r *runRecord) findEnd(notices []digest.End) {
	for _, notice := range notices {
		if notice.Outcome == digest.Waits {
			continue
		}
		if r.end.Status == "" || !notice.Late && notice.Outcome != digest.Abandoned {
			r.end = ending{statusOf[notice.Outcome], notice.At, notice.Error}
		}
	}
	for _, file := range r.files {
		if run := file.Run; run != nil && run.Outcome != 0 && (run.EndedAt == 0 || run.EndedAt >= r.spawn.At) {
			r.end.Status = statusOf[run.Outcome]
			r.end.at = run.EndedAt
		}
	}
}

// runEnd returns how a workflow run ended, if it has.
func (b *builder) runEnd(id string) ending {
	if run := b.runs[id]; run != nil {
		return run.end
	}
	return ending{}
}

func (b *builder) buildRuns() {
	runs := map[string]*fleet.Run{}
	b.runAgents = map[string][]*fleet.Agent{}
	add := func(id string) *fleet.Run {
		if runs[id] == nil {
			runs[id] = &fleet.Run{ID: id, SessionID: b.state.id}
			b.session.Runs = append(b.session.Runs, runs[id])
		}
		return runs[id]
	}
	movedOn := b.runsMovedOn()
	for _, site := range b.ownSpawns {
		if site.Run != nil && !movedOn[site.Run.Run] {
			add(site.Run.Run)
		}
	}
	for _, n := range b.nodes {
		if n.Kind == fleet.WorkflowAgent {
			run := add(n.RunID)
			run.Spawned++
			b.runAgents[run.ID] = append(b.runAgents[run.ID], n.Agent)
		}
	}
	for _, run := range b.session.Runs {
		b.describeRun(run)
		b.judgeRun(run)
	}
}

// runsMovedOn returns the runs of this session that went on in the one that followed a /clear.
func (b *builder) runsMovedOn() map[string]bool {
	if len(b.runs) == 0 {
		return nil
	}
	moved := map[string]bool{}
	for _, agent := range b.state.agents {
		if len(b.shared[agent.id]) > 1 && len(agent.sources) > 0 {
			moved[agent.sources[0].File.RunID] = true
		}
	}
	return moved
}

func (b *builder) describeRun(run *fleet.Run) {
	record := cmp.Or(b.runs[run.ID], &runRecord{})
	run.Name = record.spawn.Description
	run.TaskID = record.task
	run.Started = timeOf(record.spawn.At)
	labels := map[string]digest.Label{}
	note := func(some []digest.Label) {
		for _, label := range some {
			known := labels[label.AgentID]
			labels[label.AgentID] = digest.Label{
				Text: cmp.Or(known.Text, label.Text), Phase: cmp.Or(known.Phase, label.Phase),
			}
		}
	}
	for _, file := range record.files {
		if file.Run != nil {
			run.Name = cmp.Or(run.Name, file.Run.Name)
			run.TaskID = cmp.Or(run.TaskID, file.Run.TaskID)
			note(file.Run.Labels)
		} else if file.Transcript != nil {
			note(file.Transcript.Labels)
		}
	}
	run.Name = cmp.Or(run.Name, run.ID)
	for _, a := range b.runAgents[run.ID] {
		a.Description = cmp.Or(labels[a.ID].Text, a.Description)
		a.Phase = cmp.Or(a.Phase, labels[a.ID].Phase)
		if run.Started.IsZero() || a.Started.Before(run.Started) {
			run.Started = a.Started
		}
		if !a.Status.Ended() {
			run.Running++
		} else if a.Status == fleet.Failed || a.CutOff() {
			run.Failed++
		}
		if a.Phase == "" {
			continue
		}
		i := slices.IndexFunc(run.Phases, func(p fleet.Phase) bool { return p.Title == a.Phase })
		if i < 0 {
			i = len(run.Phases)
			run.Phases = append(run.Phases, fleet.Phase{Title: a.Phase})
		}
		run.Phases[i].Agents++
		if a.Status.Ended() {
			run.Phases[i].Ended++
		}
	}
}

func (b *builder) judgeRun(run *fleet.Run) {
	marked := b.evidence.over(fleet.Node{Session: b.session, Run: run})
	killedAt := marked.killedAt
	end := b.runEnd(run.ID)
	last := run.Started
	for _, a := range b.runAgents[run.ID] {
		if a.LastActive.After(last) {
			last = a.LastActive
		}
	}
	run.KillMarked = killedAt != 0
	run.Error = end.error
	if 2*run.Failed > run.Spawned { // its script may well end as if nothing had happened
		run.Error = fmt.Sprintf("%d of %d agents failed", run.Failed, run.Spawned)
		if end.Status == fleet.Completed {
			end.Status = fleet.Failed
		}
	}
	if marked.wrappedUp && end.Status == fleet.Failed { // its script was refused an agent
		end.Status = fleet.Killed
		run.Error = "wrapped up before its script ended"
	}
	switch {
	case end.Status != "":
		run.Status = end.Status
		run.Ended = cmp.Or(timeOf(end.at), last)
		if run.KillMarked && end.at >= killedAt && end.Status != fleet.Orphaned {
			run.Status = fleet.Killed
		}
	case !b.session.Live() || b.predatesProcess(last.UnixMilli()):
		run.Status = fleet.Orphaned
		run.Ended = last
	case run.KillMarked && run.Running == 0 && b.evidence.held[run.ID]: // the hook holds each agent that it starts
		run.Status = fleet.Killed
		run.Ended = last
	case run.KillMarked:
		run.Status = fleet.Stopping
	default:
		run.Status = fleet.Running
		run.Pausing = marked.paused
		works := func(a *fleet.Agent) bool { return !a.Status.Ended() && a.Status != fleet.Paused }
		if run.Running > 0 && !slices.ContainsFunc(b.runAgents[run.ID], works) {
			run.Status = fleet.Paused
		}
	}
}

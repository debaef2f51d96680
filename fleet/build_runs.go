package fleet

import (
	"cmp"
	"slices"

	"fleettop/sessionfs"
)

// runSpawn returns the call that started a workflow run, or last resumed it.
func (b *builder) runSpawn(id string) sessionfs.Spawn {
	latest := sessionfs.Spawn{Run: &sessionfs.RunIDs{}}
	for _, site := range b.allSpawns {
		if site.Run != nil && site.Run.Run == id && site.At >= latest.At {
			latest = *site.Spawn
		}
	}
	return latest
}

func (b *builder) runFiles(id string, visit func(*sessionfs.File)) {
	for _, session := range b.kin {
		for _, file := range session.runs {
			if file.RunID == id {
				visit(file)
			}
		}
	}
}

// runEnd returns how a workflow run ended, if it has.
func (b *builder) runEnd(id string) verdict {
	end, known := b.runEnds[id]
	if known || id == "" {
		return end
	}
	spawn := b.runSpawn(id)
	for _, notice := range b.ends[spawn.Run.Task] {
		if end.Status == "" || !notice.Late && notice.Outcome != sessionfs.Abandoned {
			end = verdict{statusOf[notice.Outcome], notice.At, notice.Error}
		}
	}
	b.runFiles(id, func(file *sessionfs.File) {
		if run := file.Run; run != nil && run.Outcome != 0 && (run.EndedAt == 0 || run.EndedAt >= spawn.At) {
			end.Status, end.at = statusOf[run.Outcome], run.EndedAt
		}
	})
	if b.runEnds == nil {
		b.runEnds = map[string]verdict{}
	}
	b.runEnds[id] = end
	return end
}

func (b *builder) buildRuns() {
	runs := map[string]*Run{}
	add := func(id string) *Run {
		if runs[id] == nil {
			runs[id] = &Run{ID: id, SessionID: b.state.id}
			b.session.Runs = append(b.session.Runs, runs[id])
		}
		return runs[id]
	}
	for _, site := range b.ownSpawns {
		if site.Run != nil && !b.runMovedOn(site.Run.Run) {
			add(site.Run.Run)
		}
	}
	for _, n := range b.nodes {
		if n.Kind == WorkflowAgent {
			run := add(n.RunID)
			run.Children = append(run.Children, n.Agent)
		}
	}
	for _, run := range b.session.Runs {
		b.describeRun(run)
		b.judgeRun(run)
	}
}

// runMovedOn reports whether a run of this ended session went on in the one that followed a /clear.
func (b *builder) runMovedOn(id string) bool {
	for _, agent := range b.state.agents {
		for _, twin := range b.shared[agent.id] {
			if twin.session.id != b.state.id && len(agent.sources) > 0 && agent.sources[0].file.RunID == id {
				return true
			}
		}
	}
	return false
}

func (b *builder) describeRun(run *Run) {
	spawn := b.runSpawn(run.ID)
	run.Name, run.TaskID, run.Started = spawn.Description, spawn.Run.Task, timeOf(spawn.At)
	labels := map[string]sessionfs.Label{}
	note := func(some []sessionfs.Label) {
		for _, label := range some {
			known := labels[label.AgentID]
			labels[label.AgentID] = sessionfs.Label{Text: cmp.Or(known.Text, label.Text), Phase: cmp.Or(known.Phase, label.Phase)}
		}
	}
	b.runFiles(run.ID, func(file *sessionfs.File) {
		if file.Run != nil {
			run.Name, run.TaskID = cmp.Or(run.Name, file.Run.Name), cmp.Or(run.TaskID, file.Run.TaskID)
			note(file.Run.Labels)
		} else if file.Transcript != nil {
			note(file.Transcript.Labels)
		}
	})
	run.Name = cmp.Or(run.Name, run.ID)
	for _, a := range run.Children {
		a.Description, a.Phase = cmp.Or(labels[a.ID].Text, a.Description), cmp.Or(a.Phase, labels[a.ID].Phase)
		if run.Started.IsZero() || a.Started.Before(run.Started) {
			run.Started = a.Started
		}
		if !a.Status.Ended() {
			run.Running++
		}
		if a.Phase == "" {
			continue
		}
		i := slices.IndexFunc(run.Phases, func(p Phase) bool { return p.Title == a.Phase })
		if i < 0 {
			i, run.Phases = len(run.Phases), append(run.Phases, Phase{Title: a.Phase})
		}
		run.Phases[i].Agents++
		if a.Status.Ended() {
			run.Phases[i].Ended++
		}
	}
}

func (b *builder) judgeRun(run *Run) {
	killedAt, end := b.evidence.markedAt(MarkKill, run.ID), b.runEnd(run.ID)
	last := run.Started
	for _, a := range run.Children {
		if a.LastActive.After(last) {
			last = a.LastActive
		}
	}
	run.KillMarked = killedAt != 0
	switch {
	case end.Status != "":
		run.Status, run.Ended = end.Status, cmp.Or(timeOf(end.at), last)
		if run.KillMarked && end.at >= killedAt && end.Status != Orphaned {
			run.Status = Killed
		}
	case !b.session.Live() || b.predatesProcess(last.UnixMilli()):
		run.Status, run.Ended = Orphaned, last
	case run.KillMarked:
		run.Status = Stopping
	default:
		run.Status = Running
		run.Pausing = b.session.Pausing || b.evidence.markedAt(MarkPause, run.ID) != 0
		if run.Running > 0 && !slices.ContainsFunc(run.Children, func(a *Agent) bool { return !a.Status.Ended() && a.Status != Paused }) {
			run.Status = Paused
		}
	}
}

package relay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/control/claude/hook"
	"fleettop/fleet/control/gate"
	"fleettop/fleet/limit"
	"fleettop/fleet/meter"
)

// beforeRequest answers whether a model request may be sent. It keeps a held one for a moment, and
// then has the plugin ask again, by which the plugin knows that the relay is not hung.
func (r *relay) beforeRequest(ctx context.Context, e event) pluginAnswer {
	r.Store.FollowConfig()
	request := r.request(limit.Send, e.Session, e.Agent)
	request.Model = e.Model
	since := r.beginAsking(&request)
	if unused := r.ticketOf(e); unused != nil {
		r.tellUpdate(gate.Update{Costs: unused})
	}
	for polled := time.Now(); ; {
		decision := r.gate.Ask(ctx, request, since)
		if news := r.noteDecision(request, decision, ctx.Err() != nil); news && decision.Answer != limit.Go {
			r.LogDecision(fleet.RoutePlugin, request, decision)
			if !decision.Brief {
				r.tell(limit.Cost{Request: request}) // the guard may have let it through before a mark came
			}
		}
		switch {
		case decision.Answer == limit.Go:
			return pluginAnswer{}
		case decision.Answer == limit.Refuse:
			r.EndIfUnattended(request, decision.Reason)
			return pluginAnswer{Refuse: claude.StopText(decision.Reason)}
		case decision.Brief && (ctx.Err() != nil || time.Since(polled) >= gate.Poll):
			return pluginAnswer{Hold: true}
		case ctx.Err() != nil || time.Since(polled) >= gate.Poll:
			return pluginAnswer{Hold: true, Notice: "Paused by fleettop. " + decision.Reason}
		case !decision.Brief:
			claude.Sleep(ctx, hook.HoldPoll)
		}
	}
}

func (r *relay) beginAsking(request *limit.Request) (since time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	request.First = !r.sent
	asking := cmp.Or(r.threads[request.Thread()], &thread{})
	r.threads[request.Thread()] = asking
	asking.request = *request
	asking.flying = false
	asking.hasPass = false
	if asking.since.IsZero() {
		asking.since = time.Now()
	}
	return asking.since
}

// noteDecision keeps a thread's state, and reports whether the verdict differs from its last.
func (r *relay) noteDecision(request limit.Request, decision limit.Decision, abandoned bool) (news bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	asking := r.threads[request.Thread()]
	if asking == nil { // its turn has ended meanwhile
		return false
	}
	news = decision != asking.decision
	asking.decision = decision
	if paused := decision.Answer == limit.Hold && !decision.Brief && !abandoned; !paused {
		asking.letGo()
	} else if asking.release == nil {
		asking.release = r.Store.Hold(request.Thread(), "")
	}
	if decision.Answer != limit.Hold {
		asking.since = time.Time{}
	}
	if decision.Answer == limit.Go && !abandoned {
		asking.flying = true
		asking.sentAt = time.Now()
		r.sent = true
	}
	return news
}

func (t *thread) letGo() {
	if t.release != nil {
		t.release()
		t.release = nil
	}
}

// beforeCompaction gates a summary as the request that it is. A paused thread leaves it out, and is
// held at the request that follows, where it can be kept from timing out.
func (r *relay) beforeCompaction(ctx context.Context, e event) pluginAnswer {
	switch e.Origin {
	case "manual":
		r.LiftHalts(e.Session)
	case "precompute":
		return pluginAnswer{Refuse: r.gate.Ask(ctx, r.request(limit.Work, e.Session, e.Agent), time.Now()).Reason}
	}
	answer := r.beforeRequest(ctx, e)
	if answer.Notice != "" {
		r.rest(e)
		return pluginAnswer{Refuse: answer.Notice}
	}
	return answer
}

// beforeAside refuses a typed command that asks the model outside any turn, as /btw does, under a pause or a
// spent limit. A halt lets it go, as it does any prompt that the user types.
func (r *relay) beforeAside(ctx context.Context, e event) pluginAnswer {
	request := r.request(limit.Work, e.Session, "")
	decision := r.gate.Ask(ctx, request, time.Now())
	if decision.Answer == limit.Go || decision.Answer != limit.Hold && !decision.ByLimit {
		return pluginAnswer{}
	}
	r.LogDecision(fleet.RoutePlugin, request, decision)
	return pluginAnswer{Refuse: claude.StopText(decision.Reason)}
}

// cutCommands ends the commands that a halted main thread was waiting for, which the end of its turn only moves to
// the background.
func (r *relay) cutCommands(ctx context.Context, e event) pluginAnswer {
	shells, err := claude.FindShells(map[int]string{r.Process.PID: e.Session})
	own := shells[e.Session]
	slices.SortFunc(own, func(a, b fleet.Shell) int { return b.Started.Compare(a.Started) })
	for _, command := range e.Commands {
		if at := slices.IndexFunc(own, func(shell fleet.Shell) bool { return shell.Command == command }); at >= 0 {
			err = errors.Join(err, claude.EndShell(ctx, own[at]))
			own = slices.Delete(own, at, at+1)
		}
	}
	r.Store.Fault("end a halted thread's command", err)
	return pluginAnswer{}
}

func (r *relay) beforeSpawn(ctx context.Context, e event) pluginAnswer {
	request := r.request(limit.Spawn, e.Session, cmp.Or(e.Resume, e.Agent))
	if e.Resume != "" { // a freeze must not keep a parent from hearing of its child's end
		request.Act = limit.Work
	}
	if e.Run != "" {
		request.Lineage = append(slices.Clip(request.Lineage), e.Run)
	}
	if answer := r.refusal(ctx, request, e); answer.Refuse != "" {
		return answer
	}
	if e.Resume != "" {
		return r.passAhead(request, e.Model)
	}
	r.mu.Lock()
	transcript := r.transcript(e.Session)
	r.mu.Unlock()
	if refusal := r.CountSpawn(transcript); refusal != "" {
		return pluginAnswer{Refuse: refusal}
	}
	request.Lineage = slices.Concat([]string{e.Ticket}, request.Lineage)
	return r.passAhead(request, e.Model)
}

// beforeTool sees the few calls that the hook would refuse, in case the settings have lost it or its shell skips it.
func (r *relay) beforeTool(ctx context.Context, e event) pluginAnswer {
	if claude.ActOf(e.Tool) == limit.Spawn {
		return r.refusal(ctx, r.request(limit.Spawn, e.Session, e.Agent), e)
	}
	return pluginAnswer{Refuse: claude.Protect(r.Store, e.Tool, e.Input)}
}

// refusal lets what is only held go on: it is held at its first request.
func (r *relay) refusal(ctx context.Context, request limit.Request, e event) pluginAnswer {
	decision := r.gate.Ask(ctx, request, time.Now())
	switch decision.Answer {
	case limit.Refuse:
		r.LogDecision(fleet.RoutePlugin, request, decision)
		return pluginAnswer{Refuse: claude.StopText(decision.Reason)}
	case limit.Deny:
		r.LogDecision(fleet.RoutePlugin, request, decision)
		return pluginAnswer{Refuse: claude.DenialText(decision, e.Tool, e.Agent)}
	case limit.Go, limit.Hold:
	}
	return pluginAnswer{}
}

func (r *relay) atPrompt(_ context.Context, e event) pluginAnswer {
	// An editor passes on its user's prompts as an SDK does.
	if e.Origin == "composer" || e.Origin == "bridge" || e.Origin == "sdk" && !r.Unattended() {
		r.LiftHalts(e.Session)
	}
	return r.passAhead(r.request(limit.Send, e.Session, ""), e.Model)
}

func (r *relay) atTurnEnd(_ context.Context, e event) pluginAnswer {
	r.rest(e)
	return pluginAnswer{}
}

// rest forgets a thread's request, and gives up what was set aside for it.
func (r *relay) rest(e event) {
	r.mu.Lock()
	ended := r.threads[e.thread()]
	delete(r.threads, e.thread())
	if ended != nil {
		ended.letGo()
	}
	// it was cut, and may be in its transcript and in Claude Code's total all the same
	if ended != nil && ended.flying {
		model := ended.request.Model
		r.currentRecorder().Step(meter.Step{
			Session: e.Session, Thread: e.thread(), Asked: model, Answered: model, Began: ended.sentAt,
		}, time.Now())
	}
	r.mu.Unlock()
	if ended != nil && (ended.flying || ended.hasPass || !ended.since.IsZero()) {
		r.tell(limit.Cost{Request: ended.request})
	}
	if e.Agent == "" {
		r.save()
	}
}

package relay

import (
	"context"

	"fleettop/fleet/control/gate"
	"fleettop/fleet/limit"
)

// A pass lets a request go without the wait for an answer. It is asked for at an event that comes
// before the request anyway: a response that calls tools, a prompt or a spawn.

// pass sends the guard an update, and with it reserves a thread's next request if nothing stands in its way.
func (r *relay) pass(next limit.Request, update gate.Update) pluginAnswer {
	r.Store.FollowConfig()
	if r.gate.ByMarks(next).Answer == limit.Go { // a later mark revokes the pass
		update.Next = &next
	}
	if r.tellUpdate(update) && update.Next != nil {
		return pluginAnswer{Pass: limit.PassLasts.Milliseconds()}
	}
	return pluginAnswer{}
}

// passAhead is pass for the first request of a turn. That of a whole process always asks, since
// the guard may not have read what its session has spent before.
func (r *relay) passAhead(first limit.Request, model string) pluginAnswer {
	r.mu.Lock()
	resting := r.sent && r.threads[first.Thread()] == nil
	r.mu.Unlock()
	if !resting || model == "" {
		return pluginAnswer{}
	}
	first.Act = limit.Send
	first.Model = model
	return r.pass(first, gate.Update{})
}

// afterPass takes note of a request that was sent on a pass.
func (r *relay) afterPass(_ context.Context, e event) pluginAnswer {
	r.Store.FollowConfig()
	request := r.request(limit.Send, e.Session, e.Agent)
	request.Model = e.Model
	r.beginAsking(&request)
	r.noteDecision(request, limit.Decision{}, false)
	r.tellUpdate(gate.Update{Flying: []limit.Request{request}, Costs: r.ticketOf(e)})
	return pluginAnswer{}
}

// ticketOf ends what was reserved for a new agent before it had an id, if the event names that.
func (r *relay) ticketOf(e event) []limit.Cost {
	if e.Ticket == "" {
		return nil
	}
	return []limit.Cost{{Request: limit.Request{Session: e.Session, Lineage: []string{e.Ticket}, Sweep: r.Sweep}}}
}

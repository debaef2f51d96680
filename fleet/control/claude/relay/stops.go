package relay

import (
	"cmp"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/limit"
)

// dueStops returns the tasks that were killed since they were last returned, parents first, and the
// reason of a halt that is new.
func (r *relay) dueStops() (tasks []string, halt string) {
	marks, _ := r.marks.Read(r.Store)
	marks = slices.DeleteFunc(marks, func(mark control.Mark) bool {
		return mark.Owner.Process.PID != r.Process.PID || !control.Running(mark.Owner)
	})
	if len(marks) == 0 {
		return nil, ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	isNews := func(id string, ordered time.Time) bool {
		last, stopped := r.stopped[id]
		if stopped && !last.Before(ordered) {
			return false
		}
		r.stopped[id] = time.Now()
		return true
	}
	var latest time.Time
	for _, mark := range marks {
		if mark.KindNow() == fleet.MarkWrapUp { // its agents may still report
			continue
		}
		for _, id := range mark.Stop {
			if isNews(id, mark.Renewed) {
				tasks = append(tasks, id)
			}
		}
		// A limit's halt lets the reply under way end, since that is paid for.
		at := slices.IndexFunc(mark.Orders, control.Order.ByPerson)
		if mark.Kind == fleet.MarkHalt && at >= 0 && isNews("", mark.Renewed) {
			halt = mark.Orders[at].Reason
		}
		if mark.Renewed.After(latest) {
			latest = mark.Renewed
		}
	}
	for _, request := range r.agentsAtWork() { // some were born too late for a mark to name them
		if r.gate.ByMarks(request).Answer == limit.Refuse && isNews(request.Thread(), latest) {
			tasks = append(tasks, request.Thread())
		}
	}
	if halt != "" && r.Unattended() { // whoever halts it ends it
		halt = ""
	} else if halt != "" {
		halt = claude.StopText(halt)
	}
	return tasks, halt
}

// agentsAtWork lists the agents with a turn under way, parents first.
func (r *relay) agentsAtWork() []limit.Request {
	var requests []limit.Request
	for _, working := range r.threads {
		if !working.request.OnMain() {
			requests = append(requests, working.request)
		}
	}
	slices.SortFunc(requests, func(a, b limit.Request) int { return cmp.Compare(len(a.Lineage), len(b.Lineage)) })
	return requests
}

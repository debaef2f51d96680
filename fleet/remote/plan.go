package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/remote/link"
	"fleettop/internal/lists"
)

// permit is this end's gate. Each host has its own too.
func (f *Fleet) permit(name string, kind fleet.ActionKind) error {
	host := f.Host(name)
	if host == nil || kind == fleet.ActReconnect {
		return nil
	} else if err := f.local.Permit(kind); err != nil {
		return err
	} else if host.View().ReadOnly && kind != fleet.ActJump {
		return fleet.Forbidden.With(name + " is read-only, which allows no action there")
	}
	return nil
}

// division is an action, as the parts of each machine.
type division []fleet.PlanPart

func (d *division) on(host string, whole fleet.Action) *fleet.Action {
	at := slices.IndexFunc(*d, func(part fleet.PlanPart) bool { return part.Host == host })
	if at < 0 {
		whole.Targets = nil
		whole.Shells = nil
		at = len(*d)
		*d = append(*d, fleet.PlanPart{Host: host, Action: whole})
	}
	return &(*d)[at].Action
}

func (f *Fleet) divide(action fleet.Action) (parts division, err error) {
	snapshot := f.Snapshot()
	hosts := action.Hosts
	switch {
	case action.Need != "":
		host, need, located := snapshot.CutHost(action.Need)
		if !located {
			item, err := snapshot.FindNeed(need)
			if err != nil {
				return nil, withUnreached(snapshot, err)
			}
			host = item.Node.Origin().Host
		}
		parts.on(host, action).Need = need
		return parts, nil
	case len(hosts) > 0:
	case action.Everywhere():
		hosts = f.machines()
	case len(action.Targets)+len(action.Shells) == 0:
		hosts = []string{""}
	}
	for _, ref := range action.Targets {
		if ref, err = f.locate(ref); err != nil {
			return nil, err
		}
		part := parts.on(ref.Host, action)
		part.Targets = append(part.Targets, ref)
	}
	for _, shell := range action.Shells {
		part := parts.on(shell.Host, action)
		part.Shells = append(part.Shells, shell)
	}
	for _, host := range hosts {
		parts.on(host, action)
	}
	return parts, nil
}

// Plan is part of fleet.Source. What a host has planned goes back only to that host.
func (f *Fleet) Plan(ctx context.Context, action fleet.Action) (fleet.Plan, error) {
	if err := f.local.Permit(action.Kind); err != nil && action.Kind != fleet.ActReconnect {
		return fleet.Plan{}, err
	}
	parts, err := f.divide(action)
	if err != nil {
		return fleet.Plan{}, err
	}
	// A process is ended only if it was named, and so only on a host that has answered.
	canGoUnplanned := action.Everywhere() && !action.Process
	parts, _ = eachAtOnce(parts, func(part fleet.PlanPart) (fleet.PlanPart, error) {
		wait := ctx
		if canGoUnplanned && part.Host != "" {
			var cancel context.CancelFunc
			wait, cancel = context.WithTimeout(ctx, f.PlanWait)
			defer cancel()
		}
		plan, err := f.planOn(wait, part)
		if err == nil {
			part.Plan = &plan
		} else if !errors.Is(err, context.DeadlineExceeded) {
			part.Fault = fleet.AsError(err)
		}
		return part, nil
	})
	if ctx.Err() != nil {
		return fleet.Plan{}, ctx.Err()
	}
	if !slices.ContainsFunc(parts, func(part fleet.PlanPart) bool { return part.Fault == nil }) {
		var faults []error
		for _, part := range parts {
			faults = append(faults, part.Fault)
		}
		return fleet.Plan{}, errors.Join(faults...)
	}
	return describe(action, parts), nil
}

func (f *Fleet) planOn(ctx context.Context, part fleet.PlanPart) (fleet.Plan, error) {
	if err := f.permit(part.Host, part.Action.Kind); err != nil {
		return fleet.Plan{}, err
	}
	switch host := f.Host(part.Host); {
	case part.Action.Kind != fleet.ActUpload && part.Action.Kind != fleet.ActReconnect:
		return f.machine(part.Host).Plan(ctx, part.Action)
	case host == nil:
		return fleet.Plan{}, fleet.Invalid.With("name the host, with --host")
	case part.Action.Kind == fleet.ActUpload:
		return planUpload(host.View().Host)
	}
	return fleet.Plan{}, nil
}

func planUpload(host fleet.Host) (fleet.Plan, error) {
	if err := host.Err(); err != nil && !host.CanUpload {
		return fleet.Plan{}, err
	}
	return fleet.Plan{
		Ask: true, Question: "Upload this fleettop, as " + link.UploadPlace + "?",
		Notes: []string{"It is used only while its PATH has no fleettop of this version. Nothing else is changed."},
	}, nil
}

// label names a part's machine, unless that is this one and there is no other.
func label(parts []fleet.PlanPart, host string) string {
	if len(parts) > 1 {
		return fleet.HostLabel(host)
	}
	return host
}

func describe(action fleet.Action, parts division) fleet.Plan {
	whole := fleet.Plan{Action: action, Parts: parts}
	var questions []string
	for _, part := range parts {
		name := label(parts, part.Host)
		add := func(to *[]string, lines ...string) {
			for _, line := range lines {
				*to = lists.AddNew(*to, fleet.OnHost(name, line))
			}
		}
		switch plan := part.Plan; {
		case part.Fault != nil:
			whole.Notes = append(whole.Notes, "Left out: "+part.Fault.Message)
		case plan == nil && action.Kind == fleet.ActKillAll:
			whole.Ask = true
			add(&questions, "Stop everything there too? It has not said yet what that is.")
			add(&whole.Consent, "If it lacks fleettop's hook, that is added to Claude Code's settings.json there.")
		case plan != nil:
			whole.Ask = whole.Ask || plan.Ask
			whole.Shown = cmp.Or(whole.Shown, plan.Shown)
			whole.Notes = lists.AddNew(whole.Notes, plan.Notes...)
			add(&questions, plan.Question)
			add(&whole.Consent, plan.Consent...)
			add(&whole.Details, plan.Details...)
		}
	}
	whole.Question = strings.Join(questions, "\n")
	return whole
}

// Do is part of fleet.Source. It does each machine's part at once, and fails if any does.
func (f *Fleet) Do(ctx context.Context, plan fleet.Plan) (sum fleet.Outcome, err error) {
	finish, stop := f.watchForSlow(plan.Parts)
	defer stop()
	outcomes, faults := eachAtOnce(plan.Parts, func(part fleet.PlanPart) (fleet.Outcome, error) {
		defer finish(part.Host)
		outcome, err := f.doOn(ctx, part)
		if len(plan.Parts) > 1 && errors.Is(err, fleet.Outdated) { // asking again would do the others' parts twice
			err = errors.New(err.Error())
		}
		return outcome, err
	})
	var messages, hints []string
	twins := f.twins()
	for i, outcome := range outcomes {
		name := label(plan.Parts, plan.Parts[i].Host)
		for line := range strings.SplitSeq(outcome.Message, "\n") {
			if line != "" {
				messages = append(messages, fleet.OnHost(name, line))
			}
		}
		hints = lists.AddNew(hints, outcome.Hint)
		for _, ref := range outcome.Stopping {
			sum.Stopping = append(sum.Stopping, twins.counted(ref))
		}
		sum.Applied = cmp.Or(sum.Applied, outcome.Applied)
	}
	sum.Message = strings.Join(messages, "\n")
	sum.Hint = strings.Join(hints, "\n")
	return sum, errors.Join(faults...)
}

// watchForSlow calls Waiting if, after a while, some parts have finished and others have not.
func (f *Fleet) watchForSlow(parts []fleet.PlanPart) (finish func(host string), stop func() bool) {
	finished := map[string]*atomic.Bool{}
	for _, part := range parts {
		finished[part.Host] = new(atomic.Bool)
	}
	timer := time.AfterFunc(1500*time.Millisecond, func() {
		var slow []string
		for _, part := range parts {
			if !finished[part.Host].Load() {
				slow = append(slow, fleet.HostLabel(part.Host))
			}
		}
		if len(slow) > 0 && len(slow) < len(parts) {
			f.Waiting(slow)
		}
	})
	return func(host string) { finished[host].Store(true) }, timer.Stop
}

func (f *Fleet) doOn(ctx context.Context, part fleet.PlanPart) (fleet.Outcome, error) {
	if part.Fault != nil {
		return fleet.Outcome{}, part.Fault
	} else if err := f.permit(part.Host, part.Action.Kind); err != nil {
		return fleet.Outcome{}, err
	}
	var err error
	switch part.Action.Kind {
	case fleet.ActUpload:
		err = f.Host(part.Host).Upload(ctx)
	case fleet.ActReconnect:
		err = f.Host(part.Host).Reconnect(ctx)
	default:
		return f.doOnMachine(ctx, part)
	}
	if err != nil {
		return fleet.Outcome{}, err
	}
	return fleet.Outcome{Message: "connected"}, nil
}

func (f *Fleet) doOnMachine(ctx context.Context, part fleet.PlanPart) (fleet.Outcome, error) {
	m := f.machine(part.Host)
	if part.Plan != nil {
		return m.Do(ctx, *part.Plan)
	}
	plan, err := m.Plan(ctx, part.Action)
	if err != nil {
		return fleet.Outcome{}, err
	} else if plan.Ask && part.Action.Kind != fleet.ActKillAll {
		return fleet.Outcome{}, fmt.Errorf("%s has a question, so nothing was done there; try again", part.Host)
	}
	return m.Do(ctx, plan)
}

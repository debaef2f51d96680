package remote

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"fleettop/fleet"
)

// usageWait is how long the screen waits for a host before it shows the others.
const usageWait = 200 * time.Millisecond

// usageCall is a query to one machine. It goes on when nobody waits for it.
type usageCall struct {
	query   fleet.UsageQuery
	earlier *usageCall // the last answer to the same query
	taken   bool

	done  chan struct{}
	usage fleet.Usage
	err   error
}

// Usage is part of fleet.Source.
func (f *Fleet) Usage(ctx context.Context, query fleet.UsageQuery) (fleet.Usage, error) {
	var late <-chan struct{}
	if f.onScreen {
		wait, cancel := context.WithTimeout(ctx, usageWait)
		defer cancel()
		late = wait.Done()
	}
	calls, _ := eachAtOnce(f.machines(), func(name string) (*usageCall, error) {
		call := f.askUsage(name, query)
		giveUp := late
		if name == "" {
			giveUp = nil
		}
		select {
		case <-call.done:
			return f.take(call), nil
		case <-giveUp:
		case <-ctx.Done():
		}
		return call.earlier, nil
	})
	if ctx.Err() != nil {
		return fleet.Usage{}, ctx.Err()
	}
	names, calls := without(f.twins(), f.machines(), calls)
	return sumUsage(query, names, calls)
}

func (f *Fleet) askUsage(name string, query fleet.UsageQuery) *usageCall {
	f.mu.Lock()
	defer f.mu.Unlock()
	call := &usageCall{query: query, done: make(chan struct{})}
	if last := f.usage[name]; last != nil && reflect.DeepEqual(last.query, query) {
		if !last.taken {
			return last
		}
		call.earlier = &usageCall{usage: last.usage, err: last.err}
	}
	f.usage[name] = call
	go func() {
		defer close(call.done)
		call.usage, call.err = f.machine(name).Usage(f.ctx, query)
	}()
	return call
}

func (f *Fleet) take(call *usageCall) *usageCall {
	f.mu.Lock()
	defer f.mu.Unlock()
	call.taken = true
	return call
}

func sumUsage(query fleet.UsageQuery, names []string, calls []*usageCall) (fleet.Usage, error) {
	tally := fleet.NewTally(query)
	var rest fleet.Usage
	var unknownProject error
	answered := false
	for i, call := range calls {
		switch {
		case call == nil:
			rest.Awaited = append(rest.Awaited, names[i])
		case errors.Is(call.err, fleet.NotFound):
			unknownProject = cmp.Or(unknownProject, call.err)
		case errors.Is(call.err, fleet.Ambiguous):
			return fleet.Usage{}, call.err
		case call.err != nil:
			rest.Faults = append(rest.Faults, call.err.Error())
			rest.Total.AtLeast = true
		default:
			answered = true
			tally.Include(call.usage)
			rest.Total.AtLeast = rest.Total.AtLeast || call.usage.Total.AtLeast
			rest.Faults = slices.Concat(rest.Faults, call.usage.Faults)
			rest.DamagedFiles += call.usage.DamagedFiles
			rest.DamagedLines += call.usage.DamagedLines
		}
	}
	sum := tally.Usage()
	sum.Total.AtLeast = sum.Total.AtLeast || rest.Total.AtLeast || len(rest.Awaited) > 0
	sum.Faults = rest.Faults
	sum.Awaited = rest.Awaited
	sum.DamagedFiles = rest.DamagedFiles
	sum.DamagedLines = rest.DamagedLines
	if answered {
		return sum, nil
	}
	return sum, unknownProject
}

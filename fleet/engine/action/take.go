package action

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"fleettop/fleet"
	"fleettop/internal/lists"
)

// takeAll takes every step that it can. Neither the failure nor the slowness of one holds up another.
func (p planner) takeAll(ctx context.Context, steps []step) (fleet.Outcome, error) {
	defer p.fleet.Refresh()
	outcomes := make([]fleet.Outcome, len(steps))
	faults := make([]error, len(steps))
	var taking sync.WaitGroup
	take := func(needHook bool) {
		for i, s := range steps {
			if needHook != (len(s.roots) > 0) {
				continue
			}
			taking.Go(func() {
				outcomes[i], faults[i] = s.take(ctx)
				if !s.unlogged {
					p.record(s.target.ID, outcomes[i], faults[i])
				}
			})
		}
	}
	take(false)
	for _, root := range rootsOf(steps) {
		p.installFaults[root] = p.install(root)
	}
	take(true)
	taking.Wait()
	return sumOf(outcomes), joinDistinct(faults)
}

func sumOf(outcomes []fleet.Outcome) (sum fleet.Outcome) {
	var messages, hints []string
	for _, outcome := range outcomes {
		messages = lists.AddNew(messages, outcome.Message)
		hints = lists.AddNew(hints, outcome.Hint)
		sum.Stopping = append(sum.Stopping, outcome.Stopping...)
		sum.Applied = cmp.Or(sum.Applied, outcome.Applied)
	}
	sum.Message = strings.Join(messages, "\n")
	sum.Hint = strings.Join(hints, "\n")
	return sum
}

// joinDistinct says once what several targets have failed by.
func joinDistinct(faults []error) error {
	var distinct []error
	for _, fault := range faults {
		saysTheSame := func(other error) bool { return other.Error() == fault.Error() }
		if fault != nil && !slices.ContainsFunc(distinct, saysTheSame) {
			distinct = append(distinct, fault)
		}
	}
	return errors.Join(distinct...)
}

func (p planner) record(target string, outcome fleet.Outcome, err error) {
	entry := fleet.LogEntry{
		By: p.action.By, Action: p.action.Kind, Target: target,
		Reason: "asked for by the user", Outcome: outcome.Message,
	}
	if p.opts.ByAgent {
		entry.Reason = "asked for by an agent"
	}
	if err != nil {
		entry.Outcome = "failed: " + err.Error()
	}
	p.installer.Record(entry)
	p.fleet.FollowStops(entry, outcome.Stopping)
}

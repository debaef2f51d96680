package action

import (
	"context"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/history"
	"fleettop/internal/humanize"
)

func (p planner) forgetStep() step {
	before := p.action.Before.Format("2006-01-02 15:04")
	if p.action.Before.Equal(fleet.Midnight(p.action.Before)) {
		before = p.action.Before.Format(time.DateOnly)
	}
	const stays = "What a transcript still holds is counted, and kept, again."
	return step{
		target: fleet.Ref{ID: "history"}, ask: true,
		question: "Forget all usage before " + before + ", in every Claude folder?",
		notes:    []string{"This cannot be undone. " + stays},
		take: func(ctx context.Context) (fleet.Outcome, error) {
			responses, err := history.NewStore(p.opts.Dirs.State).Forget(ctx, p.action.Before)
			if err != nil {
				return fleet.Outcome{}, err
			}
			message := "forgot " + humanize.Plural(responses, "response") + " before " + before
			return fleet.Outcome{Message: message, Hint: stays}, nil
		},
	}
}

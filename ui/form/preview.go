package form

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// previewDelay lets a burst of typing end before the file system is searched.
const previewDelay = 120 * time.Millisecond

// preview is the plan of the form as it stands, or why there is none.
type preview struct {
	plan   *spec.Plan
	note   string
	cancel context.CancelFunc // of the planning in flight
}

// refresh plans the form again, unless planning would run a command of the user's half typed.
func (f *form) refresh(h kit.Host) tea.Cmd {
	if f.preview.cancel != nil {
		f.preview.cancel()
	}
	s, err := f.spec()
	switch {
	case err != nil:
		f.preview = preview{note: err.Error()}
		return nil
	case s.Glob+s.ItemsFrom+s.ItemsCommand+s.Planner == "" && len(s.Items) == 0:
		f.preview = preview{note: "Give a glob, or one of items-from, items-command and plan further down, " +
			"to see the items and waves."}
		return nil
	case s.PlanningRunsProgram():
		f.preview = preview{note: "Planning this sweep runs a program (its items command, or Claude Code " +
			"to list the tools), so it waits for enter."}
		return nil
	case s.Prompt+s.PromptFile == "" && len(s.Steps) == 0:
		s.Prompt = "{item}"
	}
	ctx, cancel := context.WithCancel(h.Tasks().Context())
	f.preview.cancel = cancel
	work := func(ctx context.Context) (spec.Plan, error) {
		select {
		case <-ctx.Done():
			return spec.Plan{}, ctx.Err()
		case <-time.After(previewDelay):
			return h.Launcher().PlanSweep(ctx, s)
		}
	}
	return kit.Call(ctx, work, func(plan spec.Plan, err error) tea.Cmd {
		if ctx.Err() != nil {
			return nil
		}
		cancel()
		f.preview = preview{plan: &plan}
		if err != nil {
			f.preview = preview{note: err.Error()}
		}
		return nil
	})
}

func (p *preview) draw(width int) []draw.Line {
	if p.plan == nil {
		return draw.Wrap(theme.Muted, p.note, width)
	}
	f := draw.Facts{Width: width, Label: planLabel}
	writePlan(p.plan, &f)
	return f.Lines
}

package kit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// Request is an action, with how to ask about it and what to do after it. Only Action is needed.
type Request struct {
	Action   fleet.Action
	Planning string // what the footer says while it is planned
	Yes      string // the word for y
	Others   []Binding
	Width    int // of its question

	Confirmed func()              // is called as it begins
	Done      func(fleet.Outcome) // in place of saying the outcome
	Failed    func(error)         // in place of saying the error
}

// Act is Request.Start with nothing but an action.
func Act(h Host, action fleet.Action) tea.Cmd { return Request{Action: action}.Start(h) }

// Plan is the work of planning the action.
func (r Request) Plan(h Host) Work[fleet.Plan] {
	r.Action.By = fleet.ByUI
	return func(ctx context.Context) (fleet.Plan, error) { return h.Source().Plan(ctx, r.Action) }
}

// Start has the action planned, asks whatever the plan says to ask, and then does that very plan.
func (r Request) Start(h Host) tea.Cmd {
	return Await(h, r.Planning, r.Plan(h), func(plan fleet.Plan, err error) tea.Cmd {
		switch {
		case err != nil && r.Failed != nil:
			r.Failed(err)
		case err != nil:
			h.Say(Fault(err.Error()))
		case plan.Ask:
			if plan.Shown != "" {
				h.Tasks().DropQueued()
			}
			h.Open(r.question(h, plan))
		default:
			return r.Do(h, plan)
		}
		return nil
	})
}

// question returns the dialog that asks about a plan for the request.
func (r Request) question(h Host, plan fleet.Plan) Dialog {
	d := &TextDialog{Title: "Confirm", Style: theme.Warn, Width: cmp.Or(r.Width, DialogWidth)}
	switch plan.Action.Kind {
	case fleet.ActKill, fleet.ActKillAll, fleet.ActHalt, fleet.ActEndProcess, fleet.ActEndShells, fleet.ActRemove,
		fleet.ActForget:
		d.Style = theme.Danger
	}
	d.Keys = YesOrNo(cmp.Or(r.Yes, "confirm"), func() tea.Cmd { return r.Do(h, plan) })
	d.Keys = slices.Insert(d.Keys, 1, r.Others...)
	d.ToRead = plan.Shown != ""
	if len(plan.Details) > 0 {
		d.Keys = slices.Insert(d.Keys, 1, Fixed("d").Does(func() {
			h.Open(d)
			h.Open(&TextDialog{
				Title: "Details", Style: theme.Accent, Width: DialogWidth, Content: func(s Scene) string {
					return s.Rows(draw.Wrap(theme.Text, strings.Join(plan.Details, "\n"), s.Width)...)
				},
			})
		}).As("details"))
	}
	var shown draw.Kept
	d.Content = func(s Scene) string {
		lines := draw.Wrap(theme.Bold, plan.Question, s.Width)
		add := func(style theme.Style, paragraphs []string) {
			if len(paragraphs) > 0 {
				lines = append(lines, nil)
			}
			for _, paragraph := range paragraphs {
				lines = append(lines, draw.Wrap(style, paragraph, s.Width)...)
			}
		}
		if plan.Shown != "" {
			lines = append(append(lines, nil), shown.Of(plan.Shown, s.Width, draw.Call)...)
		}
		add(theme.Text, plan.Notes)
		add(theme.Info, plan.Consent)
		return s.Rows(lines...)
	}
	return d
}

// Do carries out a plan for the request. If the fleet has outdated it, the user is asked again.
func (r Request) Do(h Host, plan fleet.Plan) tea.Cmd {
	if r.Confirmed != nil {
		r.Confirmed()
	}
	work := func(ctx context.Context) (fleet.Outcome, error) { return h.Source().Do(ctx, plan) }
	return Commit(h, "Working", work, func(outcome fleet.Outcome, err error) tea.Cmd {
		h.Say(Message{})
		h.FollowStops(nil)
		switch {
		case errors.Is(err, fleet.Outdated):
			h.Say(Note(Capitalized(err.Error()) + "."))
			r.Action = plan.Action
			return r.Start(h)
		case err != nil && r.Failed != nil:
			r.Failed(err)
		case err != nil:
			h.Say(Fault(Capitalized(outcome.Message + "\n" + err.Error())))
		case r.Done != nil:
			r.Done(outcome)
		default:
			h.Say(Done(outcome.Message + "\n" + outcome.Hint))
			h.FollowStops(outcome.Stopping)
		}
		return nil
	})
}

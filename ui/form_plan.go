package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
	"fleettop/ui/draw"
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
func (f *sweepForm) refresh(m *Model) tea.Cmd {
	if f.preview.cancel != nil {
		f.preview.cancel()
	}
	s, err := f.spec()
	switch {
	case err != nil:
		f.preview = preview{note: err.Error()}
		return nil
	case s.Glob+s.ItemsFrom+s.ItemsCommand+s.Planner == "" && len(s.Items) == 0:
		f.preview = preview{note: "Give a glob, or one of items-from, items-command and plan further down, to see the items and waves."}
		return nil
	case s.ItemsCommand != "" || slices.ContainsFunc(s.Chain(), spec.Step.Custom):
		f.preview = preview{note: "Planning this sweep runs a program (its items command, or Claude Code to list the tools), so it waits for enter."}
		return nil
	case s.Prompt+s.PromptFile == "" && len(s.Steps) == 0:
		s.Prompt = "{item}"
	}
	ctx, cancel := context.WithCancel(m.ctx)
	f.preview.cancel = cancel
	return call(func() (spec.Plan, error) {
		select {
		case <-ctx.Done():
			return spec.Plan{}, ctx.Err()
		case <-time.After(previewDelay):
			return m.engine.PlanSweep(ctx, s)
		}
	}, func(plan spec.Plan, err error) tea.Cmd {
		if ctx.Err() != nil {
			return nil
		}
		cancel()
		f.preview = (preview{plan: &plan})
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
	f := facts{width: width, label: planLabel}
	writePlan(p.plan, &f)
	return f.lines
}

const planLabel = 10

func writePlan(plan *spec.Plan, f *facts) {
	for _, line := range plan.Lines() {
		f.text(line.Label, theme.Text, line.Text)
	}
	for _, warning := range plan.Warnings {
		f.text("Warning", theme.Warn, warning)
	}
}

// planDialog is the last look before money is spent, with the items wave by wave.
func (m *Model) planDialog(plan spec.Plan) dialog {
	const mostItems = 2000
	d := factsDialog("Start this sweep?", planLabel, func(_ scene, f *facts) {
		writePlan(&plan, f)
		if len(plan.Items) > 0 {
			f.heading("Items")
		}
		wave := 0
		for items := range slices.Chunk(plan.Items[:min(mostItems, len(plan.Items))], plan.Spec.Wave) {
			wave++
			f.text(hintIf(!plan.Spec.Rolling, fmt.Sprintf("Wave %d", wave)), theme.Muted, strings.Join(items, ", "))
		}
		if more := len(plan.Items) - mostItems; more > 0 {
			f.text("", theme.Muted, fmt.Sprintf("and %d more", more))
		}
	})
	d.keys = askKeys("start", func() tea.Cmd { return m.startSweep(plan) })
	if plan.NeedsItems() {
		d.title, d.keys = "Run the planner? It spends money.", askKeys("run the planner", func() tea.Cmd { return m.proposeItems(plan) })
	}
	return d
}

func (m *Model) proposeItems(plan spec.Plan) tea.Cmd {
	return await(m, "The planner is finding the items", func(ctx context.Context) (spec.Plan, error) { return m.engine.ProposeItems(ctx, plan) },
		orComplain(m, func(proposed spec.Plan) tea.Cmd {
			m.pending.typedAhead = nil // a y pressed while waiting has not seen the items
			m.open(m.planDialog(proposed))
			return nil
		}))
}

func (m *Model) startSweep(plan spec.Plan) tea.Cmd {
	form := m.form
	m.close(form)
	return commit(m, "Starting the sweep", func() (string, error) { return m.engine.StartSweep(m.ctx, plan) }, orComplain(m, func(id string) tea.Cmd {
		if m.form == form && !slices.Contains(m.dialogs, dialog(form)) {
			m.form = nil
		}
		m.fleet.expect(id)
		m.sweeps.id, m.sweeps.inGrid = id, false
		m.mention(theme.Good, "Started sweep "+id+". It goes on if you quit.")
		return nil
	}))
}

func pathDialog(title, about, hint string, submit func(path string) (tea.Cmd, error)) dialog {
	return &promptDialog{
		title: title, hint: hint,
		above:  func(s scene) []draw.Line { return draw.Wrap(theme.Text, about, s.width) },
		submit: func(text string) (tea.Cmd, error) { return submit(strings.TrimSpace(text)) },
	}
}

func (m *Model) loadSpecDialog() dialog {
	return pathDialog("Load a sweep", "The file's settings replace those in the form.", "path of a TOML file", func(path string) (tea.Cmd, error) {
		if path == "" {
			return nil, errors.New("name the file")
		}
		return await(m, "Reading", func(context.Context) (spec.Spec, error) { return m.engine.LoadSweepSpec(path) }, orComplain(m, m.fillForm)), nil
	})
}

func (m *Model) saveSpecDialog(read func() (spec.Spec, error)) dialog {
	return pathDialog("Save the sweep", "No file is overwritten.", "path; the first free of sweep.toml, sweep-2.toml… if empty", func(path string) (tea.Cmd, error) {
		return commit(m, "Saving", func() (string, error) {
			s, err := read()
			if err != nil {
				return "", err
			}
			return m.engine.SaveSweepSpec(s, path)
		}, orComplain(m, func(saved string) tea.Cmd {
			m.say("Saved " + saved + ". Run it with: fleettop sweep run FILE")
			return nil
		})), nil
	})
}

package gauges

import (
	"fmt"
	"strconv"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

func sweepGauges(s kit.Scene, sweep *fleet.Sweep) []draw.Line {
	return []draw.Line{sweepItems(s, sweep), sweepSpend(s, sweep), sweepOutcome(s, sweep)}
}

func sweepItems(s kit.Scene, sweep *fleet.Sweep) draw.Line {
	total := len(sweep.Items)
	bar := s.Progress(sweep.Done(), total, barWidth(s))
	return draw.JoinWithin(s.Width, " · ",
		withLabel("Items", bar.Add(theme.Bold, fmt.Sprintf(" %d/%d", sweep.Done(), total))),
		draw.TextIf(sweep.Unchanged > 0, theme.Warn, fmt.Sprintf("%d unchanged", sweep.Unchanged)),
		draw.TextIf(sweep.Failed > 0, theme.Danger, fmt.Sprintf("%d failed", sweep.Failed)),
		draw.TextIf(sweep.Live() && !sweep.Rolling, theme.Text, fmt.Sprintf("wave %d/%d", sweep.Wave, sweep.Waves)),
		draw.TextIf(sweep.Live(), theme.Good, fmt.Sprintf("%d running", sweep.Running)),
		draw.TextIf(sweep.Live(), theme.Muted, fmt.Sprintf("%d at once", sweep.Width)))
}

func sweepSpend(s kit.Scene, sweep *fleet.Sweep) draw.Line {
	spend := fleet.Node{Sweep: sweep}.Spend()
	spent := unlimited(spend)
	if limit := sweep.BudgetUSD; limit != nil {
		reading := humanize.Spend(spend) + "/" + humanize.USD(*limit)
		spent = Labelled("Spend  ", sweep.CostUSD / *limit, barWidth(s), reading)
	}
	var toGo draw.Line
	if rest := sweep.ToGo; rest != nil {
		cost := humanize.Cost(rest.USD, sweep.Unpriced, false)
		toGo = draw.Text(theme.Text, fmt.Sprintf("about %s and %s to go", humanize.Duration(rest.Time), cost))
	}
	return draw.JoinWithin(s.Width, " · ", spent, toGo)
}

func sweepOutcome(s kit.Scene, sweep *fleet.Sweep) draw.Line {
	if sweep.Reason != "" {
		return withLabel("Why", draw.Text(theme.Warn, sweep.Reason))
	}
	var count draw.Line
	if sweep.Count != nil {
		count = withLabel("Count", draw.Text(theme.Bold, strconv.FormatInt(*sweep.Count, 10))).Then(draw.Space(3))
	}
	if sweep.Live() {
		return count
	}
	report := draw.Text(theme.Text, sweep.Report).ClipLeft(s.Width - labelWidth - count.Width())
	return count.Then(withLabel("Report", report))
}

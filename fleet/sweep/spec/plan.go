package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fleettop/internal/humanize"
)

// Plan is a checked Spec with its items found and its files read: what will run, before
// anything is spent. Its text is raw: pass it through safetext before showing it.
type Plan struct {
	Spec    Spec       `json:"spec"`
	Name    string     `json:"name"`
	Dir     string     `json:"dir"`    // absolute, as are the paths below
	Root    string     `json:"root"`   // the Claude folder that workers write under
	Claude  string     `json:"claude"` // the program
	Items   []string   `json:"items"`
	Columns []string   `json:"columns,omitempty"` // of a list that is a table
	Rows    [][]string `json:"rows,omitempty"`    // a value in each column for each item
	Reads   []string   `json:"reads,omitempty"`   // the items' paths outside Dir, each open to its own worker
	// the fields that are added up; nil, as in early journals, for every numeric one
	Sum      []string `json:"sum"`
	Workers  []Worker `json:"workers"` // one for each step
	Repo     *Repo    `json:"repo,omitempty"`
	Proposal *Cost    `json:"proposal,omitempty"` // the planner's, once it has run
	Warnings []string `json:"warnings,omitempty"`
}

// Worker is a step that is ready to run.
type Worker struct {
	Prompt    string   `json:"prompt"`
	Model     string   `json:"model,omitempty"`
	Preset    Preset   `json:"preset"`
	Grant     Grant    `json:"grant"`
	Commands  []string `json:"commands,omitempty"`
	Sandboxed bool     `json:"sandboxed,omitempty"`
	MCPConfig string   `json:"mcp_config,omitempty"`
	Schema    string   `json:"schema,omitempty"` // JSON
}

// Tools names all that the worker is offered.
func (w Worker) Tools() []string {
	tools := append([]string{}, w.Grant.Tools()...)
	if w.Schema != "" {
		tools = append(tools, ResultTool)
	}
	return tools
}

// Repo is the git repository of a sweep that edits.
type Repo struct {
	Top    string `json:"top"`
	Prefix string `json:"prefix"` // Dir, relative to Top
	Commit string `json:"commit"` // every worktree starts here
}

// Cost is a worker's session with what it cost.
type Cost struct {
	ID       string  `json:"id"`
	USD      float64 `json:"usd,omitempty"`
	SafeUSD  float64 `json:"safe_usd,omitempty"` // with unpriced models at the highest known price
	Unpriced bool    `json:"unpriced,omitempty"`
}

// Add adds another session's cost to s.
func (s *Cost) Add(other Cost) {
	s.USD += other.USD
	s.SafeUSD += other.SafeUSD
	s.Unpriced = s.Unpriced || other.Unpriced
}

// Dollars writes the cost for a person.
func (s Cost) Dollars() string { return humanize.Cost(s.USD, s.Unpriced, false) }

// NeedsItems reports whether a planner has still to propose the items.
func (p Plan) NeedsItems() bool { return p.Spec.Planner != "" && p.Proposal == nil }

// Values returns what the item at an index puts in place of the placeholders.
func (p Plan) Values(index int) Values {
	values := Values{Item: p.Items[index], Columns: p.Columns}
	if len(p.Columns) > 0 {
		values.Row = p.Rows[index]
	}
	return values
}

// Waves is the number of waves.
func (p Plan) Waves() int { return (len(p.Items) + p.Spec.Wave - 1) / p.Spec.Wave }

// WaveOf returns the wave, from 1, of the item at an index.
func (p Plan) WaveOf(index int) int { return index/p.Spec.Wave + 1 }

// LastEdit returns the index of the last step that edits, or -1.
func (p Plan) LastEdit() int {
	last := len(p.Workers) - 1
	for last >= 0 && p.Workers[last].Preset != Edit {
		last--
	}
	return last
}

// Models names the workers' models.
func (p Plan) Models() string {
	var models []string
	for _, worker := range p.Workers {
		models = append(models, cmp.Or(worker.Model, "default"))
	}
	return strings.Join(slices.Compact(models), ", ")
}

// Line is one fact of a plan.
type Line struct{ Label, Text string }

// Lines says what will run, apart from the warnings.
func (p Plan) Lines() []Line {
	s := p.Spec
	lines := []Line{{"Items", p.itemsText()}, {"Waves", p.wavesText()}}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, Line{label, text})
		}
	}
	if len(p.Columns) > 0 {
		add("Columns", "{"+strings.Join(p.Columns, "}, {")+"}")
	}
	for i, worker := range p.Workers {
		if len(p.Workers) > 1 {
			add(fmt.Sprintf("Step %d", i+1), Headline(worker.Prompt))
		}
		add("Model", cmp.Or(worker.Model, "Claude Code's default"))
		add("Tools", fmt.Sprintf("%s (%s)", cmp.Or(strings.Join(worker.Tools(), ", "), "none"), worker.Preset))
		add("Commands", strings.Join(worker.Commands, "; "))
		if worker.Sandboxed {
			add("Sandbox", p.sandboxText())
		}
	}
	if len(p.Reads) > 0 {
		add("Reads", "outside the folder, each worker its own item: "+humanize.Some(p.Reads))
	}
	if s.Depth > 0 {
		add("Spawning", "to depth "+fmt.Sprint(s.Depth))
	}
	if p.Repo != nil {
		add("Changes", fmt.Sprintf("a worktree and a branch for each item, from commit %.10s", p.Repo.Commit))
	}
	add("Setup", s.Setup)
	add("Verify", s.Verify)
	if s.Reduce != "" {
		add("Reduce", Headline(s.Reduce)+" ("+cmp.Or(s.ReduceModel, "Claude Code's default model")+")")
	}
	add("Budget", p.budgetText())
	if s.WaitForQuota {
		add("Quota", "when it is spent, the sweep waits for its reset")
	}
	if s.Pilot > 0 {
		add("Pilot", humanize.Plural(s.Pilot, "item")+" first, then a pause to review them and the projected cost")
	}
	add("Host", s.Host)
	add("Folder", p.Dir)
	return lines
}

// Summary is Lines and the warnings as text.
func (p Plan) Summary() string {
	var out strings.Builder
	for _, line := range p.Lines() {
		fmt.Fprintf(&out, "%-9s %s\n", line.Label, line.Text)
	}
	for _, warning := range p.Warnings {
		fmt.Fprintf(&out, "%-9s %s\n", "Warning", warning)
	}
	return out.String()
}

func (p Plan) itemsText() string {
	if p.NeedsItems() {
		return "to be proposed by a planner, for you to confirm"
	}
	const shown = 3
	text := humanize.Plural(len(p.Items), "item") + ": " + strings.Join(p.Items[:min(shown, len(p.Items))], ", ")
	if len(p.Items) > shown {
		text += ", …"
	}
	return text
}

func (p Plan) sandboxText() string {
	places := []string{"your folder"}
	if p.Repo != nil {
		places = []string{"their worktree"}
	}
	places = append(places, p.Spec.AllowWrite...)
	for _, folder := range p.Spec.AllowCreate {
		places = append(places, "new files in "+folder)
	}
	hosts := cmp.Or(strings.Join(p.Spec.AllowDomains, ", "), "no host")
	return "commands write only in " + strings.Join(places, ", ") + ", and connect to " + hosts
}

func (p Plan) wavesText() string {
	size := p.Spec.Wave
	switch {
	case p.Spec.Rolling:
		return fmt.Sprintf("rolling, %d at once", size)
	case p.NeedsItems():
		return fmt.Sprintf("of %d", size)
	case len(p.Items) > size && len(p.Items)%size != 0:
		return fmt.Sprintf("%d waves of %d, the last of %d", p.Waves(), size, len(p.Items)%size)
	}
	return fmt.Sprintf("%s of %d", humanize.Plural(p.Waves(), "wave"), min(size, len(p.Items)))
}

func (p Plan) budgetText() string {
	text := "none"
	if p.Spec.Budget > 0 {
		text = humanize.USD(p.Spec.Budget)
	}
	if p.Spec.ItemBudget > 0 {
		text += "; " + humanize.USD(p.Spec.ItemBudget) + " an item"
	}
	if p.Proposal != nil {
		text += "; the planner spent " + p.Proposal.Dollars()
	}
	return text
}

// Headline is the start of a prompt, on one line.
func Headline(prompt string) string {
	const most = 60
	line := []rune(strings.Join(strings.Fields(prompt), " "))
	if len(line) > most {
		return string(line[:most-1]) + "…"
	}
	return string(line)
}

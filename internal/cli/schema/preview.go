package schema

import "fleettop/fleet/sweep/spec"

// Preview is a plan as `--dry-run --json` prints it.
type Preview struct {
	Schema    int           `json:"schema"`
	Total     int           `json:"total"`
	Waves     int           `json:"waves"`
	BudgetUSD *float64      `json:"budget_usd"`
	Steps     []PreviewStep `json:"steps"`
	Columns   []string      `json:"columns"`
	Reads     []string      `json:"reads"`
	Warnings  []string      `json:"warnings"`
	Items     []PreviewItem `json:"items"`
}

// PreviewStep is one step of a Preview.
type PreviewStep struct {
	Prompt    string      `json:"prompt"`
	Model     string      `json:"model"`
	Preset    spec.Preset `json:"preset"`
	Tools     []string    `json:"tools"`
	Commands  []string    `json:"commands"`
	Sandboxed bool        `json:"sandboxed"`
}

// PreviewItem is one item of a Preview.
type PreviewItem struct {
	Item string `json:"item"`
	Wave int    `json:"wave"`
}

// NewPreview describes a plan.
func NewPreview(plan spec.Plan) Preview {
	preview := Preview{
		Schema: 1, Total: len(plan.Items), Waves: plan.Waves(), Warnings: append([]string{}, plan.Warnings...),
		Items: []PreviewItem{},
	}
	preview.Columns = append([]string{}, plan.Columns...)
	preview.Reads = append([]string{}, plan.Reads...)
	if plan.Spec.Budget > 0 {
		preview.BudgetUSD = &plan.Spec.Budget
	}
	for _, w := range plan.Workers {
		preview.Steps = append(preview.Steps,
			PreviewStep{w.Prompt, w.Model, w.Preset, w.Tools(), append([]string{}, w.Commands...), w.Sandboxed})
	}
	for i, item := range plan.Items {
		preview.Items = append(preview.Items, PreviewItem{item, plan.WaveOf(i)})
	}
	return preview
}

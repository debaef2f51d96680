package planning

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"fleettop/fleet/sweep/spec"
	"fleettop/fleet/sweep/worker"
	"fleettop/internal/paths"
)

const countSchema = `{"type":"object","properties":{"count":{"type":"integer"},"details":{"type":"string"}},` +
	`"required":["count","details"]}`

// manyTools is the number of tools above which a model gets worse at choosing one.
const manyTools = 30

// addWorker reads a step's other files, and adds it to the plan with its exact tools.
func addWorker(ctx context.Context, plan *spec.Plan, step spec.Step) (err error) {
	w := spec.Worker{Prompt: step.Prompt, Model: step.Model, Preset: step.Preset, Commands: step.AllowCommands}
	if err := spec.CheckPrompt(w.Prompt, len(plan.Workers) == 0, plan.Columns); err != nil {
		return err
	}
	if w.Schema, err = readSchema(step, plan.Dir); err != nil {
		return spec.Errorf("schema", "%w", err)
	}
	if step.MCPConfig != "" {
		w.MCPConfig = paths.Resolve(plan.Dir, step.MCPConfig)
		if _, err := os.Stat(w.MCPConfig); err != nil {
			return spec.Errorf("mcp-config", "%w", err)
		}
	}
	if w.Grant, err = step.Grant(plan.Spec.Depth); err != nil {
		return err
	}
	w.Sandboxed = w.Grant.RunsCommands() && !plan.Spec.NoSandbox
	if step.Custom() {
		if err := probe(ctx, plan, &w); err != nil {
			return err
		}
	}
	warnOfTools(plan, w)
	plan.Workers = append(plan.Workers, w)
	return nil
}

func readSchema(step spec.Step, dir string) (text string, err error) {
	text = step.Schema
	switch {
	case step.Count:
		return countSchema, nil
	case text == "":
		return "", nil
	case !strings.HasPrefix(text, "{"):
		if text, err = readText(paths.Resolve(dir, text)); err != nil {
			return "", err
		}
	}
	var top struct {
		Type string `json:"type"`
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return "", fmt.Errorf("it is not JSON: %w", err)
	} else if json.Unmarshal(compact.Bytes(), &top) != nil || top.Type != "object" {
		return "", fmt.Errorf(`a result is an object; write the schema as in %s`, countSchema)
	}
	return compact.String(), nil
}

// summedFields returns the fields of the results that are added up.
func summedFields(plan spec.Plan) ([]string, error) {
	if len(plan.Spec.Sum) == 0 {
		return []string{"count"}, nil
	}
	var schema struct {
		Properties map[string]struct {
			Type json.RawMessage `json:"type"`
		} `json:"properties"`
	}
	_ = json.Unmarshal([]byte(plan.Workers[len(plan.Workers)-1].Schema), &schema) // none has no fields
	for _, name := range plan.Spec.Sum {
		field, known := schema.Properties[name]
		kind := string(field.Type)
		if !known || kind != "" && !strings.Contains(kind, "integer") && !strings.Contains(kind, "number") {
			return nil, spec.Errorf("sum",
				"the results have no numeric field %s; name one at the top of the schema", name)
		}
	}
	return plan.Spec.Sum, nil
}

// probe turns the patterns in a worker's grant into the tools that Claude Code really offers.
func probe(ctx context.Context, plan *spec.Plan, w *spec.Worker) error {
	request := worker.Request{
		Worker: *w, Claude: plan.Claude, Root: plan.Root, Dir: plan.Dir, SessionID: worker.NewSessionID(),
		Depth: plan.Spec.Depth,
	}
	request.Grant.MCP = nil
	request.Grant.Deny = slices.DeleteFunc(slices.Clone(w.Grant.Deny), spec.IsMCP) // to see what they would match
	request.InWorktree = plan.Repo != nil
	if request.InWorktree || w.Grant.RunsCommands() {
		request.Fence = "false"
	}
	if w.Sandboxed {
		request.Sandbox = &worker.Sandbox{}
	}
	offered, err := worker.Probe(ctx, request)
	if err != nil {
		return err
	}
	matchesNone := func(pattern string) bool {
		return !slices.ContainsFunc(offered, func(tool string) bool { return spec.Covers(pattern, tool) })
	}
	for _, tool := range w.Grant.Tools() {
		if matchesNone(tool) && tool != spec.AnyMCP {
			return spec.Errorf("tools", "Claude Code offers no tool %s; check its spelling and letter case, "+
				"and your settings' deny rules", tool)
		}
	}
	for _, rule := range w.Grant.Deny {
		if spec.IsMCP(rule) && w.MCPConfig != "" && rule != spec.AnyMCP && matchesNone(rule) {
			return spec.Errorf("disallowed-tools", "%s matches no tool of the MCP servers; check its spelling", rule)
		} else if near := spec.Nearest(rule, w.Grant.Builtin); near != "" {
			return spec.Errorf("disallowed-tools", "there is no tool %s; did you mean %s?", rule, near)
		}
	}
	wanted, denied := w.Grant.MCP, w.Grant.Deny
	w.Grant.MCP = nil
	for _, tool := range offered {
		switch {
		case spec.Covered(denied, tool), slices.Contains(w.Grant.Builtin, tool), tool == spec.ResultTool:
		case !spec.IsMCP(tool): // comes with the servers, as for reading their resources
			w.Grant.Builtin = append(w.Grant.Builtin, tool)
		case spec.Covered(wanted, tool):
			w.Grant.MCP = append(w.Grant.MCP, tool)
		default:
			w.Grant.Deny = append(slices.Clip(w.Grant.Deny), tool)
		}
	}
	return nil
}

func warnOfTools(plan *spec.Plan, w spec.Worker) {
	tools := w.Grant.Tools()
	if len(tools) > manyTools {
		warn(plan, fmt.Sprintf("workers get %d tools; above %d they choose worse and every request costs more, "+
			"so narrow them with tools or disallowed-tools", len(tools), manyTools))
	}
	for _, rule := range w.Grant.Deny {
		if tool, _, scoped := strings.Cut(rule, "("); scoped && slices.Contains(tools, tool) {
			warn(plan, fmt.Sprintf("%s refuses only the calls that match; workers still see %s and may try it",
				rule, tool))
		}
	}
	if len(w.Grant.MCP) > 0 {
		warn(plan, "MCP tools act outside the preset: fleettop cannot tell which of them change things")
	}
	if slices.Contains(tools, "Bash") && len(w.Commands) == 0 {
		warn(plan, "workers have Bash, but allow-command names nothing for them to run")
	}
	if w.Grant.RunsCommands() && plan.Repo == nil {
		warn(plan, "workers run the commands named here in your own folder, where those can change files")
	}
	if w.Grant.RunsCommands() && !w.Sandboxed {
		warn(plan, "the sandbox is off, so those commands can reach all that you can")
	}
}

package spec

import (
	"slices"
	"strings"
)

// Preset names a set of tools.
type Preset string

// The presets.
const (
	ReadOnly Preset = "read-only"
	Test     Preset = "test"
	Edit     Preset = "edit"
)

func (p Preset) tools() []string {
	switch p {
	case Test:
		return []string{"Bash", "Read", "Grep"}
	case Edit:
		return []string{"Read", "Edit", "Write", "Grep", "Glob"}
	}
	return []string{"Read", "Grep", "Glob"}
}

// Names that are not a preset's.
const (
	AnyMCP     = "mcp__*"           // the pattern of every MCP tool
	ResultTool = "StructuredOutput" // what a worker with a schema returns its result through
)

// Grant is a step's tools in the terms of Claude Code's flags.
type Grant struct {
	Builtin []string `json:"builtin"`         // --tools
	MCP     []string `json:"mcp,omitempty"`   // MCP tools: patterns until the servers are asked, then their names
	Allow   []string `json:"allow,omitempty"` // --allowedTools
	Deny    []string `json:"deny,omitempty"`  // --disallowedTools
}

// Tools names all that a worker is offered.
func (g Grant) Tools() []string { return slices.Concat(g.Builtin, g.MCP) }

// UsesWeb reports whether the grant has a tool that asks a model of its own.
func (g Grant) UsesWeb() bool {
	return slices.Contains(g.Builtin, "WebSearch") || slices.Contains(g.Builtin, "WebFetch")
}

// RunsCommands reports whether the grant has a tool that runs shell commands.
func (g Grant) RunsCommands() bool { return slices.ContainsFunc(g.Builtin, runsCommands) }

func runsCommands(tool string) bool {
	return tool == "Bash" || tool == "PowerShell" || tool == "Monitor"
}

// IsMCP reports whether a tool, or a pattern of tools, belongs to an MCP server.
func IsMCP(tool string) bool { return strings.HasPrefix(tool, "mcp__") }

// Writes reports whether a built-in tool changes files.
func Writes(tool string) bool {
	return tool == "Edit" || tool == "Write" || tool == "MultiEdit" || tool == "NotebookEdit"
}

// Covers reports whether a pattern names a whole tool: by its name, as mcp__server, or with a last *.
func Covers(pattern, tool string) bool {
	if prefix, open := strings.CutSuffix(pattern, "*"); open {
		return strings.HasPrefix(tool, prefix)
	}
	return pattern == tool || (IsMCP(pattern) && strings.HasPrefix(tool, pattern+"__"))
}

// Covered reports whether any of the patterns names the whole tool.
func Covered(patterns []string, tool string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Covers(pattern, tool) })
}

// Custom reports whether only Claude Code can say what the step's tools are, that its schema is
// valid, or that its fence holds.
func (s Step) Custom() bool {
	return s.Preset != ReadOnly || len(s.Tools)+len(s.DisallowedTools) > 0 || s.MCPConfig+s.Schema != ""
}

// Grant works out a step's tools, and refuses those that would break its preset's promise.
func (s Step) Grant(depth int) (Grant, error) {
	if s.Preset == ReadOnly && len(s.AllowCommands) > 0 {
		return Grant{}, Errorf("allow-command", "read-only workers run no commands; set preset to test or edit")
	}
	var wanted []string
	if !slices.ContainsFunc(s.Tools, func(tool string) bool { return !strings.HasPrefix(tool, "+") }) {
		wanted = s.Preset.tools()
	}
	for _, tool := range s.Tools {
		wanted = append(wanted, strings.TrimPrefix(tool, "+"))
	}
	if len(s.AllowCommands) > 0 {
		wanted = append(wanted, "Bash")
	}
	if depth > 0 {
		wanted = append(wanted, "Agent")
	}
	grant := Grant{Deny: s.DisallowedTools}
	for _, tool := range wanted {
		if Covered(s.DisallowedTools, tool) || slices.Contains(grant.Tools(), tool) {
			continue
		}
		if err := s.checkTool(tool, depth); err != nil {
			return Grant{}, err
		}
		if IsMCP(tool) {
			grant.MCP = append(grant.MCP, tool)
			continue
		}
		grant.Builtin = append(grant.Builtin, tool)
		grant.Allow = append(grant.Allow, s.allowRules(tool)...)
	}
	grant.Allow = slices.Compact(grant.Allow)
	namesMCP := func(tool string) bool { return IsMCP(strings.TrimPrefix(tool, "+")) }
	if s.MCPConfig != "" && !slices.ContainsFunc(s.Tools, namesMCP) {
		grant.MCP = []string{AnyMCP}
	}
	return grant, nil
}

func (s Step) checkTool(tool string, depth int) error {
	switch {
	case IsMCP(tool) && s.MCPConfig == "":
		return Errorf("tools", "%s needs its server; name it in mcp-config", tool)
	case IsMCP(tool):
	case strings.ContainsAny(tool, "(*") || tool == "default":
		return Errorf("tools", "%s is not the name of a tool; for commands, use allow-command", tool)
	case Writes(tool) && s.Preset != Edit:
		return Errorf("tools", "%s changes files, which needs a worktree; set preset to edit", tool)
	case runsCommands(tool) && s.Preset == ReadOnly:
		return Errorf("tools", "%s can change files; set preset to test, and name the commands in allow-command", tool)
	case slices.Contains([]string{"Agent", "Task", "Workflow"}, tool) && depth == 0:
		return Errorf("tools", "%s spawns agents; set depth to how deep they may go", tool)
	}
	return nil
}

// allowRules are what lets a tool run where nobody can be asked.
func (s Step) allowRules(tool string) []string {
	switch {
	case tool == "Read" || tool == "Grep" || tool == "Glob":
		return nil // a rule would open the whole disk to them
	case Writes(tool):
		return []string{"Edit(./**)"}
	case tool != "Bash":
		return []string{tool}
	}
	var rules []string
	for _, command := range s.AllowCommands {
		rules = append(rules, "Bash("+strings.TrimSuffix(command, " *")+" *)")
	}
	return rules
}

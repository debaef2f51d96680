package spec

import (
	"fmt"
	"slices"
	"strings"
)

// Fields returns every setting of a sweep, in the order of the form.
func Fields() []Field {
	return []Field{
		text("glob", "`pattern` of the paths that are the items, as in packages/* or src/**/*.jsx",
			func(s *Spec) *string { return &s.Glob }).basic(),
		text("items-from", "`file` that lists the items, as lines, JSON, CSV or TSV; - for standard input",
			func(s *Spec) *string { return &s.ItemsFrom }),
		text("items-command", "shell `command` that prints such a list", func(s *Spec) *string {
			return &s.ItemsCommand
		}),
		toggle("null", "the list's items end in NUL, as from find -print0", func(s *Spec) *bool { return &s.Null }),
		list("items", "one `item`, given outright", "\n", splitLines, func(s *Spec) *[]string { return &s.Items }),
		prose("plan", "`prompt` for a first worker that proposes the items", func(s *Spec) *string {
			return &s.Planner
		}),
		prose("prompt", "each worker's whole `brief`; {item} stands for its item", func(s *Spec) *string {
			return &s.Prompt
		}).basic().perStep(),
		text("prompt-file", "`file` that holds the prompt", func(s *Spec) *string { return &s.PromptFile }).perStep(),
		number("wave", "`number` of workers at once", 1, MaxWave, func(s *Spec) *int { return &s.Wave }).basic(),
		text("model", "the workers' `model`", func(s *Spec) *string { return &s.Model }).basic().perStep(),
		toggle("count", "each worker returns a count and details, and the counts are added up", func(s *Spec) *bool {
			return &s.Count
		}).basic().perStep(),
		dollars("budget", "limit in `USD` for the whole sweep, or none", func(s *Spec) *float64 {
			return &s.Budget
		}).basic(),
		preset().perStep(),
		list("tools", "`tools` in place of the preset's; +Name adds one; mcp__server works", ", ", splitTools,
			func(s *Spec) *[]string { return &s.Tools }).perStep(),
		list("disallowed-tools", "`tools` to take away, whatever else allows them", ", ", splitTools,
			func(s *Spec) *[]string { return &s.DisallowedTools }).perStep(),
		list("allow-command", "`command` that test and edit workers may run, with any arguments", "; ", splitCommands,
			func(s *Spec) *[]string { return &s.AllowCommands }).perStep(),
		sandbox(),
		list("allow-write", "`path` outside their folder where commands may write, such as a build cache", "; ",
			splitCommands, func(s *Spec) *[]string { return &s.AllowWrite }),
		list("allow-create", "`folder` around their own that your settings open, and in which commands may add files",
			"; ", splitCommands, func(s *Spec) *[]string { return &s.AllowCreate }),
		list("allow-domain", "`host` that commands may connect to", ", ", splitNames, func(s *Spec) *[]string {
			return &s.AllowDomains
		}),
		text("mcp-config", "`file` naming the only MCP servers that workers get", func(s *Spec) *string {
			return &s.MCPConfig
		}).perStep(),
		text("schema", "JSON Schema of a result, or its `file`", func(s *Spec) *string { return &s.Schema }).perStep(),
		list("sum", "numeric `field` of the results to add up, if not count", ", ", splitNames,
			func(s *Spec) *[]string { return &s.Sum }),
		text("setup", "shell `command` that readies each new worktree, as in npm ci", func(s *Spec) *string {
			return &s.Setup
		}),
		text("verify", "shell `command` that checks each edit in its worktree", func(s *Spec) *string {
			return &s.Verify
		}),
		toggle("rolling", "refill a free slot without waiting for the wave to end", func(s *Spec) *bool {
			return &s.Rolling
		}),
		number("depth", "`levels` of subagents that a worker may spawn", 0, 10, func(s *Spec) *int { return &s.Depth }),
		prose("reduce", "`prompt` for a last worker that reads all the results", func(s *Spec) *string {
			return &s.Reduce
		}),
		text("reduce-model", "the reducer's `model`, if not Claude Code's default", func(s *Spec) *string {
			return &s.ReduceModel
		}),
		dollars("item-budget", "limit in `USD` for one item, or none", func(s *Spec) *float64 { return &s.ItemBudget }),
		number("max-turns", "limit on one worker's `turns`; 0 for none", 0, 100_000, func(s *Spec) *int {
			return &s.MaxTurns
		}),
		timeout(),
		number("retries", "`times` to try again after a passing fault", 0, 100, func(s *Spec) *int {
			return &s.Retries
		}),
		toggle("wait-for-quota", "at a spent quota, wait for its reset and go on", func(s *Spec) *bool {
			return &s.WaitForQuota
		}),
		number("pilot", "`number` of items to run first, to review them and project the cost before going on", 0,
			MaxItems, func(s *Spec) *int { return &s.Pilot }),
		text("report", "the report's `file`, if not the first free of REPORT.md, REPORT-2.md…", func(s *Spec) *string {
			return &s.Report
		}),
		text("name", "the sweep's `name` in lists, if not the start of its prompt", func(s *Spec) *string {
			return &s.Name
		}),
		text("dir", "`folder` to run in, if not the current one", func(s *Spec) *string { return &s.Dir }),
		toggle("trust", "run the folder's own hooks although Claude Code has not been told to trust it",
			func(s *Spec) *bool { return &s.Trust }).notInFile(),
		text("claude", "`path` of the Claude Code to run, if not the one on PATH", func(s *Spec) *string {
			return &s.Claude
		}),
	}
}

// Lookup returns the field with a name, in any letter case and with _ for -.
func Lookup(name string) (Field, error) {
	wanted := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	var names []string
	for _, field := range Fields() {
		if field.Name == wanted {
			return field, nil
		}
		names = append(names, field.Name)
	}
	if slices.Contains([]string{"dry-run", "detach", "json", "yes"}, wanted) {
		return Field{}, fmt.Errorf("the key %q is not a part of the sweep; give --%s on the command line", name, wanted)
	}
	if near := Nearest(wanted, names); near != "" {
		return Field{}, fmt.Errorf("unknown key %q; did you mean %q?", name, near)
	}
	return Field{}, fmt.Errorf("unknown key %q; the keys are %s", name, strings.Join(names, ", "))
}

// Nearest returns the name that word is most likely a slip for, or "" if none is close.
func Nearest(word string, names []string) string {
	nearest, least := "", 3
	for _, name := range names {
		if d := editDistance(strings.ToLower(word), strings.ToLower(name)); d < least && d < len(word) {
			nearest = name
			least = d
		}
	}
	return nearest
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

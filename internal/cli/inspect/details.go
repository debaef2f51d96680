package inspect

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/cli/output"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
)

func printDetails(w io.Writer, snapshot *fleet.Snapshot, node fleet.Node, details fleet.Details) error {
	t := output.Table{Align: "ll"}
	thread := node.Thread()
	session := node.Session
	field := func(name, value string) {
		for line := range strings.Lines(safetext.Block(value)) {
			t.Add(name, line)
			name = ""
		}
	}
	named := func(id string) string {
		if other, err := snapshot.Find(fleet.Ref{Origin: session.Origin, ID: id}); err == nil {
			return id + " " + other.Label()
		}
		return id
	}
	field("ID", node.ID()+" "+node.Label())
	field("Host", session.Host)
	if agent := node.Agent; agent != nil {
		field("Status", node.Status())
		field("Error", agent.Error)
		field("Spawned by", named(cmp.Or(agent.ParentID, agent.RunID, agent.SessionID)))
		field("Session", named(session.ID))
		field("Type", agent.Type)
		field("Defined in", details.DefinitionFile)
		field("Phase", agent.Phase)
	} else {
		field("Status", node.Status())
		field("Error", session.Error)
		field("Folder", session.Cwd)
		field("Version", session.Version)
		field("Agents", gaugesText(session))
		if session.ForkedFrom != "" {
			field("Fork of", named(session.ForkedFrom))
		}
	}
	field("Now", thread.Now)
	field("Model", thread.Model)
	if !thread.Started.IsZero() {
		field("Started", thread.Started.Format(time.DateTime)+", last active "+thread.LastActive.Format(time.DateTime))
	}
	if tokens := thread.Own.Tokens; tokens.Prompt() > 0 || tokens.Output > 0 {
		field("Tokens", fmt.Sprintf("input %d, output %d, cache read %d, cache write %d",
			tokens.Input, tokens.Output, tokens.CacheRead, tokens.CacheWrite))
		field("Cache hits", fmt.Sprintf("%d%% of the tokens sent", 100*tokens.CacheRead/max(tokens.Prompt(), 1)))
		field("Context", fmt.Sprintf("%s of %s (%d%%)", humanize.Count(thread.ContextUsed),
			humanize.Count(thread.ContextWindow), 100*thread.ContextUsed/max(thread.ContextWindow, 1)))
	}
	field("Cost", humanize.Spend(thread.Own)+" its own, "+humanize.Spend(thread.Tree)+" with all under it")
	field("Tools allowed", strings.Join(details.ToolsAllowed, ", "))
	var used []string
	for _, tool := range details.ToolsUsed {
		used = append(used, fmt.Sprintf("%s ×%d", tool.Name, tool.Calls))
	}
	field("Tools used", strings.Join(used, ", "))
	field("Changed", strings.Join(details.FilesChanged, ", "))
	for _, warning := range (selection{node}).warnings() {
		field("Warning", warning.Seen+". "+warning.Advice)
	}
	field("File", strings.Join(thread.Files, "\n"))
	field("Resume", details.Commands.Resume)
	field("Fork", details.Commands.Fork)
	field("Prompt", details.Prompt)
	field("Result", details.Result)
	return t.Print(w)
}

func printEntries(w io.Writer, entries []fleet.Entry, full bool) {
	const indent = "\n                     "
	for _, entry := range entries {
		who := string(entry.Kind)
		text := entry.Text
		switch entry.Kind {
		case fleet.EntryThinking:
			if !full {
				continue
			}
		case fleet.EntryToolCall:
			who = "call"
			text = entry.Tool + " " + entry.Summary
			if full {
				text = entry.Tool + "\n" + entry.Text
			}
		case fleet.EntryToolResult, fleet.EntryNotice:
			who = strings.TrimPrefix(who, "tool_")
			if entry.IsError {
				who = "error"
			} else if !full {
				text = output.Shorten(text[:min(len(text), 1000)], 100)
			}
		}
		fmt.Fprintf(w, "%s %-11s %s\n", entry.At.Format(time.TimeOnly), who,
			strings.ReplaceAll(strings.TrimSpace(safetext.Block(text)), "\n", indent))
	}
}

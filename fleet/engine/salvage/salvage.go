// Package salvage gathers from transcripts what a subtree was asked, found and changed, however it ended.
package salvage

import (
	"context"
	"fmt"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/internal/lists"
	"fleettop/internal/safetext"
)

// Reader reads a page of a transcript.
type Reader func(context.Context, fleet.TranscriptQuery) (fleet.TranscriptPage, error)

// Digest writes the Markdown digest of a node and all under it. What threads wrote stands in code blocks, as text.
func Digest(ctx context.Context, read Reader, top fleet.Node) (string, error) {
	if top.Sweep != nil {
		return "", fleet.Invalid.With("a sweep has a report of its own; `fleettop sweep report` prints it")
	}
	var nodes []fleet.Node
	if top.IsSession() {
		nodes = append(nodes, top)
	}
	for _, agent := range top.Agents() {
		nodes = append(nodes, fleet.Node{Session: top.Session, Agent: agent})
	}
	var sections strings.Builder
	var changed []string
	for _, node := range nodes {
		found, err := readWork(ctx, read, node)
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		changed = lists.AddNew(changed, found.changed...)
		writeSection(&sections, node, found, err)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "# Salvaged from %s\n\n", safetext.Inline(top.Label()))
	fmt.Fprintf(&out, "%s in %s, which cost %s. The work of a thread that did not complete is partial.\n",
		humanize.Plural(len(nodes), "thread"), safetext.Inline(top.Session.Cwd), humanize.Spend(top.Spend()))
	writeList(&out, "Files changed, in all", changed)
	return out.String() + sections.String(), nil
}

func writeSection(out *strings.Builder, node fleet.Node, found work, fault error) {
	fmt.Fprintf(out, "\n## %s: %s\n", safetext.Inline(node.Label()), node.Status())
	if agent := node.Agent; agent != nil {
		if parent := node.Session.Parent(agent); parent != nil {
			fmt.Fprintf(out, "\nStarted by %s.\n", safetext.Inline(fleet.Node{Agent: parent}.Label()))
		}
		writeText(out, "Error", agent.Error)
	}
	if fault != nil {
		writeText(out, "Not read in full", fault.Error())
	}
	writeText(out, "Asked", FirstPrompt(found.opening))
	writeText(out, "Asked since", strings.Join(found.prompts, "\n\n"))
	if found.answer != "" {
		writeText(out, "Found", found.answer)
	}
	if found.answer == "" || node.Agent != nil && (node.Agent.Status != fleet.Completed || node.Agent.CutOff()) {
		writeText(out, "Noted on the way", strings.Join(found.notes, "\n\n"))
		for _, seen := range found.results {
			writeText(out, "Saw in "+safetext.Inline(seen.call), seen.text)
		}
		writeList(out, "Looked at", found.calls)
	}
	writeList(out, "Changed", found.changed)
}

func writeText(out *strings.Builder, label, text string) {
	if strings.TrimSpace(text) != "" {
		fmt.Fprintf(out, "\n**%s:**\n\n%s", label, safetext.Fenced(text))
	}
}

func writeList(out *strings.Builder, label string, items []string) {
	writeText(out, label, strings.Join(items, "\n"))
}

// FirstPrompt is the prompt that the model first answered, and not a command typed before it.
func FirstPrompt(entries []fleet.Entry) (prompt string) {
	for _, entry := range entries {
		switch {
		case entry.Kind == fleet.EntryUser && (prompt == "" || prompt[0] == '/' || prompt[0] == '!'):
			prompt = entry.Text
		case entry.Kind != fleet.EntryNotice && prompt != "":
			return prompt
		}
	}
	return prompt
}

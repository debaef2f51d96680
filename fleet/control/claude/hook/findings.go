package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	claudefs "fleettop/sessionfs/claude"
)

// What a wrap-up has found passes up by itself only through parents that report. The rest is carried from here.

// findingsRoom keeps a note within what Claude Code passes on of a hook's output.
const findingsRoom = 9000

// findingsNote gives a thread what its wrapped-up children could not, once they are over.
func (h hook) findingsNote(ctx context.Context, marks control.Listing) string {
	var due []claudefs.LastWords
	for _, mark := range marks.WrapUpsUnder(h.call.AgentID) {
		isRun := claude.IsRun(mark.Target)
		if mark.KindNow() != fleet.MarkKill && (!isRun || !slices.Contains(endedTasks(h.call), mark.Stop[0])) {
			continue
		}
		words := h.lastWordsUnder(ctx, mark)
		if h.Store.FirstToTell(mark) && (isRun || !allReported(words)) {
			due = append(due, words...)
		}
	}
	return findingsText(due)
}

// passOnFindings does that for a workflow run which the hook holds, and of whose end no thread will hear.
func (h hook) passOnFindings(ctx context.Context, runID string) {
	socket := claudefs.ReadRegistration(h.root(), h.Process.PID).Socket
	for _, mark := range h.Store.List(h.call.SessionID, h.Process.PID).WrapUpsUnder("") {
		if mark.Target != runID || socket == "" {
			continue
		}
		atWork := func() bool { return !allReported(claudefs.ReadLastWords(ctx, h.call.Transcript, mark.Stop, "")) }
		for ctx.Err() == nil && !h.Gone() && mark.KindNow() == fleet.MarkWrapUp && atWork() {
			claude.Sleep(ctx, time.Second)
		}
		if text := findingsText(h.lastWordsUnder(ctx, mark)); text != "" && h.Store.FirstToTell(mark) {
			h.Store.Fault("pass on what a workflow found", claude.SendAsPeer(ctx, socket, text))
		}
	}
}

func (h hook) lastWordsUnder(ctx context.Context, mark control.Mark) []claudefs.LastWords {
	return claudefs.ReadLastWords(ctx, h.call.Transcript, mark.Stop, mark.Target)
}

func allReported(all []claudefs.LastWords) bool {
	return !slices.ContainsFunc(all, func(words claudefs.LastWords) bool { return !words.Reported })
}

func findingsText(all []claudefs.LastWords) string {
	all = slices.DeleteFunc(all, func(words claudefs.LastWords) bool { return words.Text == "" })
	if len(all) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("fleettop wrapped up some agents on purpose. Do not restart or replace them unless the user " +
		"asks you to. These are their last words, and `fleettop salvage ID` has more.")
	slices.SortStableFunc(all, func(a, b claudefs.LastWords) int { return len(a.Text) - len(b.Text) })
	for i, words := range all { // the short ones leave their share to the long
		const leastShare = 100
		share := max((findingsRoom-text.Len())/(len(all)-i), leastShare)
		if text.Len()+leastShare > findingsRoom {
			fmt.Fprintf(&text, "\n\n%d more are left out.", len(all)-i)
			break
		}
		line := "\n\n" + words.AgentID + ": " + words.Text
		if len(line) > share {
			line = strings.ToValidUTF8(line[:share], "") + "…"
		}
		text.WriteString(line)
	}
	return text.String()
}

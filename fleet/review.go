package fleet

import (
	"fmt"
	"strings"
)

// Applies reports whether the item's change is one to gather, given whether only the accepted are.
func (i *SweepItem) Applies(onlyAccepted bool) bool {
	byDefault := i.Status == ItemSucceeded && i.Review == Unreviewed && !onlyAccepted
	return i.Branch != "" && (i.Review == Accepted || byDefault)
}

// ApplyNotes says what the verdicts leave out of a gathering, and what goes in unread that should not.
func (s *Sweep) ApplyNotes(onlyAccepted bool) (notes []string) {
	var rejected, flagged, unready int
	for i := range s.Items {
		switch item := &s.Items[i]; {
		case item.Review == Rejected:
			rejected++
		case item.Applies(onlyAccepted) && item.Review == Unreviewed && len(item.Notes) > 0:
			flagged++
		case !item.Status.Answered() && item.Review == Unreviewed:
			unready++
		}
	}
	if rejected > 0 {
		notes = append(notes, fmt.Sprint("Rejected, and so not taken: ", rejected))
	}
	if unready > 0 {
		notes = append(notes, fmt.Sprint("Failed or not finished, and so not taken: ", unready))
	}
	if flagged > 0 {
		notes = append(notes, fmt.Sprint("Flagged for a reviewer, and taken with no verdict: ", flagged))
	}
	return notes
}

// ItemWork is all that a reviewer reads of an item. Its text is raw.
type ItemWork struct {
	Answer   string
	Verified string // the end of what verify printed when it passed
	Diff     string // as git prints it
	Remark   string // how the branch differs from what the worker left

	Override Override        // the prompt, verify and model that it last ran with
	Commands SessionCommands // for its latest worker, if it has had one
}

// DiffKind is what a line of a diff is.
type DiffKind uint8

// The kinds.
const (
	DiffContext DiffKind = iota
	DiffFile             // the first line of a file's part
	DiffHeader           // the rest of its head
	DiffHunk
	DiffAdded
	DiffRemoved
)

// DiffLine is one line of a diff.
type DiffLine struct {
	Kind DiffKind
	Text string
}

// DiffLines splits a diff as git prints it.
func DiffLines(diff string) []DiffLine {
	lines := make([]DiffLine, 0, strings.Count(diff, "\n")+1)
	inHunk := false
	for text := range strings.Lines(diff) {
		line := DiffLine{Text: strings.TrimSuffix(text, "\n")}
		switch {
		case strings.HasPrefix(text, "diff --git "):
			line.Kind = DiffFile
			inHunk = false
		case strings.HasPrefix(text, "@@"):
			line.Kind = DiffHunk
			inHunk = true
		case !inHunk:
			line.Kind = DiffHeader
		case text[0] == '+':
			line.Kind = DiffAdded
		case text[0] == '-':
			line.Kind = DiffRemoved
		}
		lines = append(lines, line)
	}
	return lines
}

package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"fleettop/fleet/count"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/engine/usage"
	"fleettop/fleet/history"
	"fleettop/internal/disk"
	"fleettop/internal/humanize"
	"fleettop/internal/paths"
	claudefs "fleettop/sessionfs/claude"
)

const (
	day = 24 * time.Hour
	// gapNotice is how long before a transcript is deleted that doctor warns of it.
	gapNotice = 7 * day
	keepFix   = "open fleettop or run `fleettop usage`, now and at least every %s"
)

// historyFindings says how far back the history goes, and where it has or will have a gap.
func historyFindings(ctx context.Context, opts local.Options, sessions []*count.Spending) []Finding {
	status := usage.Open(opts).Status(ctx, sessions)
	store := string(history.NewStore(opts.Dirs.State))
	findings := []Finding{reachFinding(status, claudefs.TranscriptDays(opts.Roots[0]))}
	add := func(what, fix string) { findings = append(findings, caution("history", what, fix)) }
	if status.Fault != nil {
		add(status.Fault.Error(), "`fleettop usage` saves what it can of a damaged one; for a later one, upgrade")
	}
	if cause := whyUnwritable(store); cause != "" {
		add("nothing can be added to it: "+cause, "mend that, and run `fleettop usage`")
	}
	if len(status.SetAside) > 0 {
		add("it was damaged, and may have lost sessions; its old files are "+strings.Join(status.SetAside, " and "),
			"restore "+store+" from a backup if you have one, or delete those files")
	}
	for _, root := range opts.Roots {
		findings = append(findings, gapFindings(status, root)...)
	}
	for _, root := range status.OtherRoots {
		findings = append(findings, fine("history", "it also has the usage of "+root+", which --claude-dir shows"))
	}
	return findings
}

func reachFinding(status history.Status, days int) Finding {
	reach := "nothing is kept yet"
	if !status.Oldest.IsZero() {
		reach = fmt.Sprintf("it goes back to %s, with %s",
			status.Oldest.Format(time.DateOnly), humanize.Plural(status.Sessions, "session"))
	}
	return fine("history", fmt.Sprintf("%s; Claude Code deletes a transcript after %s", reach, daysText(days)))
}

func daysText(days int) string { return humanize.Plural(days, "day") }

func whyUnwritable(store string) string {
	for dir := range paths.Upward(store) {
		if err := unix.Access(dir, unix.W_OK); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return dir + ": " + err.Error()
		} else if disk.Full(dir) {
			return "the disk of " + dir + " is full"
		}
		break
	}
	return ""
}

func gapFindings(status history.Status, root string) (findings []Finding) {
	days := claudefs.TranscriptDays(root)
	lifetime := time.Duration(min(days, 100*365)) * day
	fix := fmt.Sprintf(keepFix, daysText(max(days, 1)))
	atRisk := 0
	first := time.Now().Add(gapNotice)
	for _, lastSpent := range status.Unkept[paths.Real(root)] {
		if goes := lastSpent.Add(lifetime); time.Until(goes) < gapNotice {
			atRisk++
			if goes.Before(first) {
				first = goes
			}
		}
	}
	if atRisk > 0 {
		when := "from " + first.Format(time.DateOnly)
		if first.Before(time.Now()) {
			when = "when it next starts"
		}
		findings = append(findings, caution("history", fmt.Sprintf(
			"a gap is near: it lacks the usage of %s, whose transcripts Claude Code may delete %s",
			humanize.Plural(atRisk, "session"), when), fix))
	}
	for _, pause := range status.Pauses[paths.Real(root)] {
		if end := pause.To.Add(-lifetime); end.After(pause.From) {
			findings = append(findings, caution("history", fmt.Sprintf(
				"it may have a gap from %s to %s, since fleettop did not run before those transcripts were deleted",
				pause.From.Local().Format(time.DateOnly), end.Local().Format(time.DateOnly)), fix))
		}
	}
	return findings
}

package sweeps

import (
	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/kit"
)

var (
	keyAccept = kit.Key{Name: "accept", Default: "a", Acts: true, Help: "Accept the item, and go to the next"}
	keyReject = kit.Key{Name: "reject", Default: "d", Acts: true, Help: "Reject the item, and go to the next"}
	keyUndo   = kit.Key{Name: "undo-verdict", Default: "backspace", Acts: true, Help: "Take back the verdict"}
	keyRetry  = kit.Key{
		Name: "retry", Default: "r", Acts: true,
		Help: "Retry it, or all like it, with a new prompt, verify or model, or a note",
	}
	keyNextFlagged = kit.Key{
		Name: "next-flagged", Default: "n",
		Help: "Next item that is flagged, unchanged or failed, and has no verdict",
	}
	keyWhole = kit.Key{
		Name: "whole-answer", Default: "v",
		Help: "Show the answer, the files and verify's output whole, or in short",
	}

	keyPageDown     = kit.Key{Name: "diff-page-down", Default: "space pgdown ctrl+d", Help: "Page down the diff"}
	keyPageUp       = kit.Key{Name: "diff-page-up", Default: "pgup ctrl+u", Help: "Page up the diff"}
	keyDown         = kit.Key{Name: "diff-down", Default: "J", Wheel: 1, Help: "Scroll the diff down"}
	keyUp           = kit.Key{Name: "diff-up", Default: "K", Wheel: -1, Help: "Scroll the diff up"}
	keyNextFile     = kit.Key{Name: "next-file", Default: "]", Help: "Next file of the diff, or its end"}
	keyPreviousFile = kit.Key{Name: "previous-file", Default: "[", Help: "Previous file of the diff"}
	keyRight        = kit.Key{Name: "diff-right", Default: "right l", Help: "Scroll long lines to the right"}
	keyLeft         = kit.Key{Name: "diff-left", Default: "left h", Help: "Scroll them back"}
	keyTranscript   = kit.Key{Name: "open-worker", Default: "enter", Help: "Open the worker's transcript"}
	keyLeave        = kit.Key{Name: "leave-review", Default: "esc", Help: "Go back to the list of sweeps"}
)

// ReviewKeys lists the review's keys.
func ReviewKeys() kit.KeyGroup {
	return kit.KeyGroup{Title: "Review", Keys: []kit.Key{
		keyAccept, keyReject, keyUndo, keyRetry, keyNextFlagged, keyPageDown, keyPageUp, keyDown, keyUp,
		keyNextFile, keyPreviousFile, keyRight, keyLeft, keyWhole, keyTranscript, keyApply, keyLeave,
	}}
}

func (r *review) bindings(h kit.Host) []kit.Binding {
	notEnded := kit.If(!r.item().Status.Ended(), "That item has not ended.")
	judge := func(key kit.Key, verdict fleet.Verdict) kit.Binding {
		return key.Runs(func() tea.Cmd { return r.judge(h, verdict) }).Unless(notEnded)
	}
	pane := &r.pane
	return append([]kit.Binding{
		judge(keyAccept, fleet.Accepted).As("accept"),
		judge(keyReject, fleet.Rejected).As("reject"),
		judge(keyUndo, fleet.Unreviewed),
		keyRetry.Runs(func() tea.Cmd { return openRetry(h, r.sweep, r.list.Cursor) }).As("retry").Unless(notEnded),
		keyNextFlagged.Does(func() { r.nextFlagged(h) }).As("next flagged"),
		keyPageDown.Does(func() { pane.scroll(pane.page()) }).As("scroll"),
		keyPageUp.Does(func() { pane.scroll(-pane.page()) }),
		keyDown.Does(func() { pane.scroll(1) }),
		keyUp.Does(func() { pane.scroll(-1) }),
		keyNextFile.Does(pane.nextFile),
		keyPreviousFile.Does(pane.previousFile),
		keyRight.Does(func() { pane.shift(1) }),
		keyLeft.Does(func() { pane.shift(-1) }),
		keyWhole.Does(pane.toggleWhole),
		transcriptBinding(h, keyTranscript, r.sweep, r.item()),
		applyBinding(h, r.sweep),
		keyLeave.Does(r.leave).As("back"),
	}, kit.Moves(&r.list)...)
}

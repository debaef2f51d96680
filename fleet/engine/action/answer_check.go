package action

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/model"
)

const (
	// takePatience is how long a waiting hook is given to take its answer.
	takePatience = 3 * time.Second
	// rejectionLag is how long a No in Claude Code takes to show in the transcript.
	rejectionLag = 300 * time.Millisecond
)

// checkTaken sees in the transcript whether an answer came first. Claude Code takes the first, and tells no hook.
func (p planner) checkTaken(ctx context.Context, item fleet.InboxItem, letter control.Letter) error {
	approves := letter.Allow && len(letter.Answers) == 0
	patience := takePatience
	if approves { // its result comes only when the tool has run
		patience = rejectionLag
	}
	var result fleet.Entry
	seen := control.Await(ctx, patience, func() (found bool) {
		result, found = p.resultOf(ctx, item)
		return found
	})
	lacks := func(answer string) bool { return !strings.Contains(result.Text, answer) }
	rejected := result.IsError && (!lacks("doesn't want to") || !lacks("[Request interrupted"))
	switch {
	case !seen && !approves:
		return errors.New("the answer was sent, and is not seen to have taken; " +
			"the prompt may have been answered in Claude Code first")
	case approves && rejected:
		return errors.New("it was denied in Claude Code first, so nothing was approved")
	case !letter.Allow && lacks(deniedText), slices.ContainsFunc(letter.Answers, lacks):
		return errors.New("it was answered in Claude Code first, and that answer stands")
	}
	return nil
}

// resultOf finds the result of the call that a prompt was for.
func (p planner) resultOf(ctx context.Context, item fleet.InboxItem) (result fleet.Entry, found bool) {
	const lookBack = 200
	page, _ := p.fleet.Transcript(ctx, // what cannot be read is not seen
		fleet.TranscriptQuery{Thread: item.Node.Ref(), Cursor: fleet.TranscriptEnd, Backward: true, Limit: lookBack})
	at := slices.IndexFunc(page.Entries, func(entry fleet.Entry) bool {
		return entry.Kind == fleet.EntryToolResult && item.Topic == model.CallTopic(item.Prompt.Thread, entry.CallID)
	})
	if at < 0 {
		return fleet.Entry{}, false
	}
	return page.Entries[at], true
}

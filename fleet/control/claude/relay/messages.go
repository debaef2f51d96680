package relay

import (
	"context"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
)

// dueMessages takes what the user has sent this process's threads. A main thread gets it as a prompt.
func (r *relay) dueMessages() []control.Letter {
	letters := r.Store.Collect(fleet.ProcessKey(r.Process.PID))
	for i := range letters {
		if letters[i].Agent != "" {
			letters[i].Text = claude.MessageText(letters[i].Text)
		}
	}
	return letters
}

// afterMessage gives the sender a receipt.
func (r *relay) afterMessage(_ context.Context, e event) pluginAnswer {
	_, err := r.Store.Post(e.Letter, control.Letter{Text: e.Reason})
	r.Store.Fault("confirm a message", err)
	return pluginAnswer{}
}

package control

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/safetext"
)

const notifyTimeout = 30 * time.Second

// Notify runs the user's notify command, if there is one, and waits for it. The text is passed in
// the environment, where no shell reads it as a command.
func (s Store) Notify(event, id, text string) {
	command := s.LastGood().Notify.Command
	if command == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), notifyTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Dir = "/"
	cmd.WaitDelay = time.Second
	cmd.Env = append(cmd.Environ(),
		"FLEETTOP_EVENT="+event, "FLEETTOP_ID="+safetext.Line(id), "FLEETTOP_MESSAGE="+safetext.Line(text))
	if output, err := cmd.CombinedOutput(); err != nil {
		outcome := fmt.Sprintf("the notify command failed (%v): %.200s", err, strings.TrimSpace(string(output)))
		s.Record(fleet.LogEntry{By: "guard", Action: "notify", Target: id, Reason: text, Outcome: outcome})
	}
}

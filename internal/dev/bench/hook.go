package main

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"fleettop/fleet/control/claude/hook"
	"fleettop/fleet/control/claude/install"
	"fleettop/internal/demo/claudefile"
	"fleettop/internal/settingsfile"
)

// hook times the installed command for a tool call of an unmarked agent three deep.
func (b *bench) hook(h *home) ([]row, error) {
	const marks, runs = 1000, 300
	if err := h.furnish(); err != nil {
		return nil, err
	}
	live, err := h.startSession(h.dir, marks)
	if err != nil {
		return nil, err
	}
	kill := []string{"kill", "--no-wait", "--yes"}
	for _, agent := range live.agents {
		kill = append(kill, agent.AgentID)
	}
	caller := live.spawn(live.spawn(live.spawn(live.Main, 1), 2), 3)
	if err := h.do("hooks", "install", "--yes"); err != nil {
		return nil, err
	}
	command, err := h.installedHook()
	if err != nil {
		return nil, err
	}

	shell := func(script string, agent *claudefile.Thread, wantAnswer bool) trial {
		call := claudefile.JSON(hook.Call{
			SessionID: live.ID, Transcript: live.Main.Path, Event: hook.PreToolUse, AgentID: agent.AgentID,
			Tool: "Read",
		})
		return func() (cost, error) {
			var answer bytes.Buffer
			cmd := h.command("/bin/sh", "-c", script)
			cmd.Stdin = bytes.NewReader(call)
			cmd.Stdout = &answer
			c, err := measure(cmd)
			if err == nil && wantAnswer != (answer.Len() > 0) {
				err = fmt.Errorf("the hook gave the wrong answer: %q", &answer)
			}
			return c, err
		}
	}
	overShell := func(what string, limit time.Duration) (row, error) {
		costs, err := medians(runs, shell(":", caller, false), shell(command, caller, false))
		if err != nil {
			return row{}, err
		}
		return within(what+", more than an empty shell", costs[1].time-costs[0].time, limit), nil
	}
	unmarked, err := overShell("The hook with nothing marked", time.Millisecond)
	if err != nil {
		return nil, err
	}
	if err := h.do(kill...); err != nil {
		return nil, err
	}
	// A hook that did nothing would be fast too.
	if _, err := shell(command, live.agents[marks/2], true)(); err != nil {
		return nil, err
	}
	marked, err := overShell("The hook with 1,000 marks", 4*time.Millisecond)
	if err != nil {
		return nil, err
	}
	return []row{unmarked, marked}, nil
}

func (h *home) installedHook() (string, error) {
	settings, err := settingsfile.Open(install.SettingsPath(h.claudeDir()))
	if err != nil {
		return "", err
	}
	for _, installed := range settings.Hooks() {
		if installed.Event == hook.PreToolUse {
			return installed.Command, nil
		}
	}
	return "", errors.New("no hook was installed")
}

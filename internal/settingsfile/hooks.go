package settingsfile

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// Hook is a shell command that Claude Code runs at an event.
type Hook struct {
	Event   string
	Matcher string // the tools that it is for; empty for all
	Command string
	Timeout int // in seconds; 0 for Claude Code's default
}

// HookGroup is an entry under an event, as Claude Code's settings spell it.
type HookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []HookCommand `json:"hooks"`
}

// HookCommand is one hook of a HookGroup.
type HookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty"`
}

// Hooks lists the file's hooks.
func (f *File) Hooks() []Hook {
	events := f.section("hooks")
	if events == nil {
		return nil
	}
	var hooks []Hook
	for _, event := range events.Members {
		var groups []HookGroup
		_ = json.Unmarshal(event.Value.Pack(), &groups) // it keeps all that has the right shape
		for _, group := range groups {
			for _, command := range group.Hooks {
				hooks = append(hooks, Hook{keyOf(event), group.Matcher, command.Command, command.Timeout})
			}
		}
	}
	return hooks
}

// AddHook adds a hook after those that its event already has.
func (f *File) AddHook(hook Hook) error {
	events, err := f.needSection("hooks")
	if err != nil {
		return err
	}
	if member(events, hook.Event) == nil {
		f.addMember(events, 2, hook.Event, &hujson.Array{})
	}
	groups, ok := member(events, hook.Event).Value.(*hujson.Array)
	if !ok {
		return f.refuse(fmt.Sprintf("has a hooks.%s that is not a list", hook.Event))
	}
	group, err := formatted(f, HookGroup{hook.Matcher, []HookCommand{{"command", hook.Command, hook.Timeout}}}, 3)
	if err == nil {
		f.addElement(groups, 3, group)
	}
	return err
}

// RemoveHooks removes the hooks whose command matches, and whatever that leaves empty.
func (f *File) RemoveHooks(match func(command string) bool) {
	events := f.section("hooks")
	if events == nil {
		return
	}
	matchCommand := func(value *hujson.Value) bool {
		var command HookCommand
		return json.Unmarshal(value.Pack(), &command) == nil && match(command.Command)
	}
	emptyGroup := func(value *hujson.Value) bool {
		group, ok := value.Value.(*hujson.Object)
		return ok && empties(member(group, "hooks"), matchCommand)
	}
	for _, event := range slices.Clone(events.Members) {
		if !empties(&event.Value, emptyGroup) {
			continue
		}
		removeMember(events, keyOf(event))
		if len(events.Members) == 0 {
			removeMember(f.top(), "hooks")
		}
	}
}

// empties removes the elements of a list that match, and reports whether that took its last one.
func empties(list *hujson.Value, match func(*hujson.Value) bool) bool {
	if list == nil {
		return false
	}
	array, ok := list.Value.(*hujson.Array)
	if !ok || len(array.Elements) == 0 {
		return false
	}
	array.Elements = slices.DeleteFunc(array.Elements, func(element hujson.Value) bool { return match(&element) })
	if len(array.Elements) == 0 {
		return true
	}
	array.Elements[len(array.Elements)-1].AfterExtra = nil // or hujson writes a trailing comma
	return false
}

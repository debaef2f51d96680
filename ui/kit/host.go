// Package kit is what a view is built from: key bindings, dialogs, text fields, and the small
// interface through which it reaches the rest of the UI.
package kit

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
)

// Host is all that a view or a dialog gets of the UI.
type Host interface {
	Snapshot() *fleet.Snapshot
	Clock() *Clock
	Keys() KeyMap
	// Source and Launcher may be slow, so they are called only inside Call, Await or Commit.
	Source() fleet.Source
	Launcher() spec.Launcher
	Tasks() *Tasks

	Open(dialog Dialog)
	Close(dialog Dialog)
	Say(message Message)
	// FollowStops shows, under the message, how some stops go on. It ends the following of any before.
	FollowStops(stopping []fleet.Ref)
	Go(place Place, ref fleet.Ref)
}

// Place is where the UI can show a node.
type Place int

// The places.
const (
	InTree    Place = iota // selected in the Fleet view
	InDetails              // or, for the zero Ref, back from there
	InSweeps
	WhenListed // a new sweep, selected in each view as soon as a snapshot has it
)

// Controls is anything that can have the keyboard.
type Controls interface {
	// Bindings lists its keys as they are now. Where two share a key, the first wins.
	Bindings(h Host) []Binding
}

// View is one of the tabs.
type View interface {
	Controls
	// Sync brings it up to date. It is called after each event while the view is shown.
	Sync(h Host) tea.Cmd
	Draw(s Scene) string
	// Selected is what the action keys act on; the zero Node if nothing.
	Selected() fleet.Node
	Click(x, y int)
}

// Typist is a view or a dialog that sometimes takes text.
type Typist interface {
	Typing() bool
	// Type takes a key that no binding has, or a paste.
	Type(h Host, msg tea.Msg) tea.Cmd
}

// Message is the answer to the last key. It stays above the footer until the next.
type Message struct {
	Style   theme.Style
	Text    string
	Passing bool // time will make it untrue, so it goes after a while
}

// Done tells of a success.
func Done(text string) Message { return Message{Style: theme.Good, Text: Capitalized(text)} }

// Note tells why nothing happened.
func Note(text string) Message { return Message{Style: theme.Warn, Text: text} }

// Fault tells of a failure.
func Fault(text string) Message { return Message{Style: theme.Danger, Text: text} }

// Capitalized starts each line of one of the fleet's messages as a sentence.
func Capitalized(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		first, _, _ := strings.Cut(line, " ")
		if isName := strings.HasSuffix(first, ":"); !isName && line != "" && line[0] >= 'a' && line[0] <= 'z' {
			lines[i] = strings.ToUpper(line[:1]) + line[1:]
		}
	}
	return strings.Join(lines, "\n")
}

// If returns a text where a condition holds, and otherwise none.
func If(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

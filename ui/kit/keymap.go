package kit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
)

// KeyGroup is the keys of one part of the UI.
type KeyGroup struct {
	Title string
	Use   Use
	Keys  []Key
}

// Use says where a group's keys are in force, and so which others they can clash with.
type Use int

// The uses.
const (
	InOneView Use = iota
	InEveryView
	InDialog
	InForm // where a key that types a character cannot be a command
)

func (g KeyGroup) meets(other KeyGroup) bool {
	inViews := g.Use <= InEveryView && other.Use <= InEveryView
	return g.Title == other.Title || inViews && (g.Use == InEveryView || other.Use == InEveryView)
}

// KeyMap has, by name, the keys of the commands that the user's config has changed. Its zero value is the defaults.
type KeyMap map[string][]string

// Of returns a command's keys as they are bound.
func (m KeyMap) Of(k Key) key.Binding { return key.NewBinding(key.WithKeys(m.keysOf(k)...)) }

func (m KeyMap) keysOf(k Key) []string {
	if keys, changed := m[k.Name]; changed {
		return keys
	}
	return strings.Fields(k.Default)
}

// Labels returns a command's keys as the screen shows them.
func (m KeyMap) Labels(k Key) []string {
	labels := slices.Clone(m.keysOf(k))
	for i, name := range labels {
		if at := slices.Index([]string{"up", "down", "left", "right"}, name); at >= 0 {
			labels[i] = []string{"↑", "↓", "←", "→"}[at]
		}
	}
	return labels
}

// Label is the first of them, or empty if the command has no key.
func (m KeyMap) Label(k Key) string { return cmp.Or(m.Labels(k)...) }

// command is a key in its group.
type command struct {
	Key
	group KeyGroup
}

// NewKeyMap applies the [keys] of a config. A key that it gives to one command is taken from any
// other that has it by default. The error names what it left out, and what is left with no key.
func NewKeyMap(groups []KeyGroup, chosen map[string][]string) (KeyMap, error) {
	var commands []command
	for _, group := range groups {
		for _, k := range group.Keys {
			commands = append(commands, command{k, group})
		}
	}
	bound := KeyMap{}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		faults = append(faults, bound.bind(commands, name, chosen[name]))
	}
	all := maps.Clone(bound)
	for _, c := range commands {
		if _, changed := bound[c.Name]; changed || c.Name == "" {
			continue
		}
		taken := func(name string) bool { return bound.holder(commands, c, name) != "" }
		defaults := strings.Fields(c.Default)
		if left := slices.DeleteFunc(slices.Clone(defaults), taken); len(left) < len(defaults) {
			all[c.Name] = left
		}
		if keys, changed := all[c.Name]; changed && len(keys) == 0 {
			holder := bound.holder(commands, c, defaults[0])
			faults = append(faults,
				fmt.Errorf("%s has %s, so %s has no key; give it one, or []", holder, defaults[0], c.Name))
		}
	}
	return all, errors.Join(faults...)
}

func (m KeyMap) bind(commands []command, typedName string, typedKeys []string) error {
	name := strings.ReplaceAll(strings.ToLower(typedName), "_", "-")
	at := slices.IndexFunc(commands, func(c command) bool { return c.Name == name && name != "" })
	if at < 0 {
		return fmt.Errorf("no command is called %q; docs/commands.md lists them", typedName)
	}
	c := commands[at]
	keys := []string{}
	for _, typed := range typedKeys {
		parsed, known := parseKey(typed)
		holder := m.holder(commands, c, parsed)
		switch {
		case !known:
			return fmt.Errorf("%s: %q is not a key; write one character, or a name such as enter or ctrl+k",
				name, typed)
		case parsed == "ctrl+z", parsed == "ctrl+c" && c.Name != KeyQuit.Name:
			return fmt.Errorf("%s: %s cannot be changed", name, parsed)
		case c.Acts && strings.EqualFold(parsed, "y"):
			return fmt.Errorf("%s: y answers its question, so it cannot ask it too", name)
		case c.group.Use == InForm && (utf8.RuneCountInString(parsed) == 1 || parsed == "space"):
			return fmt.Errorf("%s: %q would be typed into the form; give a key with ctrl or alt", name, typed)
		case holder != "":
			return fmt.Errorf("%s: %s is given to %s too", name, parsed, holder)
		}
		keys = append(keys, parsed)
	}
	m[name] = keys
	return nil
}

// holder returns the command to which the map gives a key where another is in force, if there is one.
func (m KeyMap) holder(commands []command, other command, name string) string {
	for _, c := range commands {
		if c.Name != other.Name && slices.Contains(m[c.Name], name) && c.group.meets(other.group) {
			return c.Name
		}
	}
	return ""
}

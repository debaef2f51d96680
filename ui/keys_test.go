package ui

import (
	"testing"

	"fleettop/fleet"
	"fleettop/ui/kit"
)

func TestKeysCanBeRebound(t *testing.T) {
	keys := map[string][]string{"kill": {"Ctrl-K"}, "Down": {"n", "down"}, "show_usage": {"x"}, "sort": {}}
	onScreen(t, 120, 40, busySource(), Options{Keys: keys}, func(s *screen) {
		s.shows("ctrl+k kill", "x Usage")
		s.lacks("x kill", "o sort")
		s.press("j n ctrl+k y")
		s.took(fleet.ActKill.On(refs("a-research")...))
		s.press("2 X")
		s.shows("a sweep is stopped with ctrl+k")
		s.press("x")
		s.shows("at list prices")
		s.press("?")
		s.shows("ctrl+k         Kill the agent")
	})
}

func TestAFaultInTheKeysIsNamedAndTheRestWork(t *testing.T) {
	for want, keys := range map[string]map[string][]string{
		`no command is called "kil"`:      {"kil": {"d"}},
		`"hyper" is not a key`:            {"kill": {"hyper"}},
		"y answers its question":          {"kill": {"y"}},
		"so next-view has no key":         {"pause": {"ctrl+i"}},
		"ctrl+c cannot be changed":        {"kill": {"ctrl+c"}},
		"would be typed into the form":    {"save-form": {"w"}},
		"sort: O is given to pause too":   {"pause": {"O"}, "sort": {"shift+o"}},
		"pause has o, so sort has no key": {"pause": {"o"}},
	} {
		onScreen(t, 120, 40, busySource(), Options{Keys: keys}, func(s *screen) {
			s.shows("Config, [keys]", want)
			s.press("j k i")
			s.shows(want)
			s.press("esc")
			s.press("x y")
			s.took(fleet.ActKill.On(refs("5e551011-shop")...))
		})
	}
}

// A name that is missing from the lists could not be rebound, nor its key taken for another command.
func TestEveryKeyInForceIsListedUnderOneName(t *testing.T) {
	listed := map[string]kit.Key{}
	for _, group := range Keys() {
		for _, key := range group.Keys {
			if other, twice := listed[key.Name]; twice && other != key && key.Name != "" {
				t.Errorf("%+v and %+v have one name", key, other)
			}
			listed[key.Name] = key
		}
	}
	for _, tour := range tours {
		onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
			s.press(tour.keys)
			for _, binding := range s.model.bindings() {
				if binding.Name != "" && listed[binding.Name] != binding.Key {
					s.t.Errorf("%s has %+v, which is not listed", tour.name, binding.Key)
				}
			}
		})
	}
}

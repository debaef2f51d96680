package config

import (
	"fmt"
	"strings"
)

// Keys gives the UI's commands other keys.
type Keys struct{ byName map[string][]string }

// ByName returns each command's keys.
func (k Keys) ByName() map[string][]string { return k.byName }

// UnmarshalTOML implements toml.Unmarshaler. It fails on no value, since a slip here must not put the
// rules out of force: the UI names what it cannot use.
func (k *Keys) UnmarshalTOML(data any) error {
	k.byName = map[string][]string{}
	k.add("", data)
	return nil
}

func (k *Keys) add(name string, data any) {
	switch data := data.(type) {
	case map[string]any:
		for part, value := range data {
			k.add(strings.TrimPrefix(name+"."+part, "."), value)
		}
	case []any:
		k.byName[name] = []string{}
		for _, key := range data {
			k.byName[name] = append(k.byName[name], fmt.Sprint(key))
		}
	default:
		k.byName[name] = strings.Fields(fmt.Sprint(data))
	}
}

// Package schema is every JSON shape that fleettop prints. docs/json.md describes them, and scripts
// depend on their names.
package schema

import (
	"time"
)

// Version is the schema field of each document.
const Version = 1

// OrNull makes a value that is written as null when it is zero.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func timeOrNull(at time.Time) *time.Time { return OrNull(at.UTC()) }

// NeverNull makes a list that is written as [] when it is empty.
func NeverNull[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// each converts a list, to one that is written as [] when it is empty.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}

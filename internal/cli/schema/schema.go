package schema

import (
	"time"
)

const Version = 1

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

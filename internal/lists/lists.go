// Package lists has what the standard slices lacks.
package lists

import (
	"slices"
)

// AddNew appends the texts that are neither empty nor in the list already.
func AddNew(list []string, texts ...string) []string {
	for _, text := range texts {
		if text != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

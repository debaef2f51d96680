package tree

import "strings"

// ShortModel drops the maker's name from a model id.
func ShortModel(id string) string { return strings.TrimPrefix(id, "claude-") }

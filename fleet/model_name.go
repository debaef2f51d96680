package fleet

import (
	"strings"
)

// ShortModel strips from a model's id the vendor, the date and what a cloud provider adds:
// "us.anthropic.claude-opus-4-1-20250805-v1:0" is "opus-4-1". Other ids come back unchanged.
func ShortModel(id string) string {
	const vendor = "claude-"
	lower := strings.ToLower(id)
	at := strings.LastIndex(lower, vendor)
	if at < 0 {
		return id
	}
	name := lower[at+len(vendor):]
	if end := strings.IndexAny(name, "[@:"); end >= 0 {
		name = name[:end]
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' })
	for len(parts) > 1 && isDecoration(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	// A gateway may keep the order of the names up to version 3, with the family last.
	if last := len(parts) - 1; last > 0 && parts[0] >= "4" && parts[0] <= "9" && parts[last] >= "a" {
		parts = append(parts[last:], parts[:last]...)
	}
	return strings.Join(parts, "-")
}

func isDecoration(part string) bool {
	digits := func(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
	const dateLength = len("20250805")
	return part == "latest" || part == "thinking" || part == "0" || len(part) == dateLength && digits(part) ||
		part[0] == 'v' && digits(part[1:])
}

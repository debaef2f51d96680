package claude

import (
	"strconv"
	"strings"
)

// Version is a release of Claude Code as one number that sorts as releases do.
type Version int64

// Release returns the Version major.minor.patch.
func Release(major, minor, patch int) Version {
	return Version(major)<<40 | Version(minor)<<20 | Version(patch)
}

// ParseVersion reads text such as "2.1.358" or "2.1.358-beta". It gives 0 for any other.
func ParseVersion(text string) Version {
	var numbers [3]int
	for i := range numbers {
		rest := strings.TrimLeft(text, "0123456789")
		number, err := strconv.ParseUint(text[:len(text)-len(rest)], 10, 20)
		if err != nil {
			return 0
		}
		numbers[i] = int(number)
		text = strings.TrimPrefix(rest, ".")
	}
	return Release(numbers[0], numbers[1], numbers[2])
}

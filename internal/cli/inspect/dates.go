package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
)

// parseDates reads --since and --until. A day that either names is counted whole.
func parseDates(since, until string, now time.Time) (from, to time.Time, err error) {
	from, _, sinceFault := parseDate("--since", since, now)
	to, isDay, untilFault := parseDate("--until", until, now)
	if isDay {
		to = fleet.Midnight(to.Add(36 * time.Hour))
	}
	if err = cmp.Or(sinceFault, untilFault); err == nil && !to.IsZero() && !to.After(from) {
		err = errors.New("--until comes before --since")
	}
	return from, to, err
}

// parseDate reads a start in local time. A number of days means whole days, today among them.
func parseDate(flag, text string, now time.Time) (at time.Time, isDay bool, err error) {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "":
		return time.Time{}, false, nil
	case "today":
		text = "1d"
	case "yesterday":
		text = "2d"
	}
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.Atoi(number); err == nil && days > 0 {
			return fleet.Midnight(now.AddDate(0, 0, 1-days)), true, nil
		}
	}
	if back, err := time.ParseDuration(text); err == nil && back > 0 {
		return now.Add(-back), false, nil
	}
	for _, layout := range []string{time.DateOnly, "20060102"} {
		if at, err := fleet.ParseDay(layout, text, now.Location()); err == nil {
			return at, true, nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return at, false, nil
		}
	}
	const format = "%s takes a date such as 2027-01-31, today, or a time back such as 7d or 12h, not %q"
	return time.Time{}, false, fmt.Errorf(format, flag, text)
}

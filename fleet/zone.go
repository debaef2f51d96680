package fleet

import (
	"sort"
	"time"
)

// Zone is a time zone as a plain value: its offsets, oldest first. The zero Zone is UTC.
type Zone []ZoneOffset

// ZoneOffset is how far a zone's clocks are ahead from one moment on.
type ZoneOffset struct {
	From    int64 // Unix seconds
	Seconds int
}

// ZoneOf returns the zone of a time, from before the first transcripts to a year after it.
func ZoneOf(now time.Time) (zone Zone) {
	at := time.Date(2020, 1, 1, 0, 0, 0, 0, now.Location())
	for {
		_, seconds := at.Zone()
		zone = append(zone, ZoneOffset{at.Unix(), seconds})
		_, next := at.ZoneBounds()
		if next.IsZero() || next.After(now.AddDate(1, 0, 0)) {
			return zone
		}
		if !next.After(at) { // past a zone's table of changes, a leap year's last day ends when it begins
			next = at.Add(24 * time.Hour)
		}
		at = next
	}
}

// Clock returns what the zone's clocks show at a time, as a time in UTC.
func (z Zone) Clock(at time.Time) time.Time {
	if len(z) == 0 {
		return at.UTC()
	}
	later := sort.Search(len(z), func(i int) bool { return z[i].From > at.Unix() })
	return at.UTC().Add(time.Duration(z[max(later-1, 0)].Seconds) * time.Second)
}

// Midnight returns the start of the day of t, in t's zone.
func Midnight(t time.Time) time.Time {
	year, month, day := t.Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, t.Location())
	if start.Day() != day { // the clocks skip midnight
		_, start = start.ZoneBounds()
	}
	return start
}

// ParseDay returns the start of a day that is written in some layout.
func ParseDay(layout, text string, zone *time.Location) (time.Time, error) {
	day, err := time.Parse(layout, text)
	return Midnight(time.Date(day.Year(), day.Month(), day.Day(), 12, 0, 0, 0, zone)), err
}

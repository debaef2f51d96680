package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"fleettop/fleet/count"
	"fleettop/internal/lists"
	"fleettop/internal/rawfile"
)

// Status is how far the history reaches.
type Status struct {
	Sessions   int
	Oldest     time.Time
	Pauses     map[string][]Pause     // by Claude folder, the one up to now included
	Unkept     map[string][]time.Time // by Claude folder, the last spend of each session of which the files hold more
	OtherRoots []string
	SetAside   []string // the files of a store that was damaged in both copies
	Fault      error
}

// Status compares the history of some Claude folders with what their files hold.
func (s Store) Status(ctx context.Context, roots []string, sessions []*count.Spending) Status {
	status := Status{Pauses: map[string][]Pause{}, Unkept: map[string][]time.Time{}}
	found, err := s.read(ctx, everything)
	status.Fault = err
	lastKept := map[string]int64{}
	for key, value := range found {
		switch key[0] {
		case readingKind:
			r := fromJSON[reading](value)
			status.Pauses[key[1:]] = append(r.Pauses, Pause{r.At, time.Now()})
		case sessionKind:
			if root := parseSessionKey(key).root; !slices.Contains(roots, root) {
				status.OtherRoots = lists.AddNew(status.OtherRoots, root)
				continue
			}
			d := decoder(value)
			span, _ := d.heading()
			lastKept[key] = span.last
			status.Sessions++
			first := time.UnixMilli(cmp.Or(span.first, span.last))
			if span.last != 0 && (status.Oldest.IsZero() || first.Before(status.Oldest)) {
				status.Oldest = first
			}
		}
	}
	for key, session := range (News{Sessions: sessions}).sessions() {
		last, isKept := lastKept[key]
		if span := spanOf(settled(session)); !span.isEmpty() && (!isKept || span.last > last) {
			status.Unkept[session.Root] = append(status.Unkept[session.Root], time.UnixMilli(span.last))
		}
	}
	slices.Sort(status.OtherRoots)
	names, _ := rawfile.List(string(s)) // read has said why not
	for _, name := range slices.Sorted(slices.Values(names)) {
		if strings.Contains(name, damagedSuffix) {
			status.SetAside = append(status.SetAside, s.path(name))
		}
	}
	return status
}

package remote

import (
	"cmp"
	"slices"
	"sort"
	"syscall"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/remote/link"
	"fleettop/fleet/remote/wire"
)

// merger makes one snapshot of several machines'.
type merger struct {
	here       wire.Place
	readsLocal bool
	local      *fleet.Snapshot
	views      []link.View
	merged     *fleet.Snapshot
	mergedAt   time.Time

	live, ended parts[fleet.Session]
	sweeps      parts[fleet.Sweep]
}

// parts is the sessions or the sweeps of all machines, in order. Each is a copy, since its revision is the merge's.
type parts[T fleet.Session | fleet.Sweep] struct {
	sources [][]*T
	copies  map[*T]*T
	sorted  []*T
}

func (p *parts[T]) merge(sources [][]*T, unstamp func(*T), compare func(a, b *T) int) []*T {
	if slices.EqualFunc(sources, p.sources, slices.Equal) {
		return p.sorted
	}
	known := p.copies
	*p = parts[T]{sources: sources, copies: make(map[*T]*T, len(known))}
	for _, part := range slices.Concat(sources...) {
		own := known[part]
		if own == nil {
			own = new(*part)
			unstamp(own)
		}
		p.copies[part] = own
		p.sorted = append(p.sorted, own)
	}
	slices.SortFunc(p.sorted, compare)
	return p.sorted
}

func (m *merger) merge(local *fleet.Snapshot, views []link.View) *fleet.Snapshot {
	if local == m.local && slices.Equal(views, m.views) {
		return m.merged
	}
	m.local = local
	m.views = views
	m.mergedAt = time.Now()
	merged := &fleet.Snapshot{At: m.mergedAt}
	all := []*fleet.Snapshot{local}
	merged.Loading = local.Loading && m.readsLocal
	twins := findTwins(m.here, views)
	for _, view := range views {
		merged.Hosts = append(merged.Hosts, view.Host)
		if first, isTwin := twins[view.Name]; isTwin {
			merged.Problems = append(merged.Problems, fleet.Problem{
				What: view.Name + " is the same machine as " + fleet.HostLabel(first) + ", and is shown as that",
				Fix:  "leave one of the two names out",
			})
			continue
		}
		all = append(all, view.Snapshot)
		merged.Loading = merged.Loading || view.Status == fleet.HostConnected && view.Snapshot.Loading
	}
	m.addNodes(merged, all)
	addState(merged, all)
	merged.Follow(cmp.Or(m.merged, &fleet.Snapshot{}))
	m.merged = merged
	return merged
}

func (m *merger) addNodes(merged *fleet.Snapshot, all []*fleet.Snapshot) {
	var live, ended [][]*fleet.Session
	var sweeps [][]*fleet.Sweep
	for _, each := range all {
		count := sort.Search(len(each.Sessions), func(i int) bool { return !each.Sessions[i].Live() })
		live = append(live, each.Sessions[:count])
		ended = append(ended, each.Sessions[count:])
		sweeps = append(sweeps, each.Sweeps)
	}
	unstamp := func(session *fleet.Session) { session.Revision = 0 }
	merged.Sessions = slices.Concat(
		m.live.merge(live, unstamp, fleet.CompareSessions), m.ended.merge(ended, unstamp, fleet.CompareSessions))
	merged.Sweeps = m.sweeps.merge(sweeps, func(sweep *fleet.Sweep) { sweep.Revision = 0 }, fleet.CompareSweeps)
}

func addState(merged *fleet.Snapshot, all []*fleet.Snapshot) {
	control := &merged.Control
	control.HookInstalled = all[0].Control.HookInstalled
	control.GuardRunning = all[0].Control.GuardRunning
	control.LastVisit = all[0].Control.LastVisit
	for _, each := range all {
		merged.Total.Add(each.Total)
		merged.Roots = append(merged.Roots, each.Roots...)
		merged.Unpriced = append(merged.Unpriced, each.Unpriced...)
		merged.Damage = append(merged.Damage, each.Damage...)
		merged.Problems = append(merged.Problems, each.Problems...)
		control.Budgets = append(control.Budgets, each.Control.Budgets...)
		control.Rules = append(control.Rules, each.Control.Rules...)
		control.Quota = append(control.Quota, each.Control.Quota...)
		control.Alerts = append(control.Alerts, each.Control.Alerts...)
		control.Notices = append(control.Notices, each.Control.Notices...)
		control.Seen = append(control.Seen, each.Control.Seen...)
		control.Log = append(control.Log, each.Control.Log...)
	}
	merged.Roots = slices.DeleteFunc(merged.Roots, IsNeedless)
	slices.Sort(merged.Unpriced)
	merged.Unpriced = slices.Compact(merged.Unpriced)
	slices.SortStableFunc(control.Notices, func(a, b fleet.Notice) int { return a.At.Compare(b.At) })
	slices.SortStableFunc(control.Log, func(a, b fleet.LogEntry) int { return a.At.Compare(b.At) })
}

// IsNeedless reports whether a Claude folder is one that this machine lacks, as it may when it has hosts.
func IsNeedless(root fleet.Root) bool { return root.Host == "" && root.Error == syscall.ENOENT.Error() }

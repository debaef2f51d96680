package fleet

import (
	"slices"
	"strings"
	"time"
)

// ThisMachine stands for the empty name of a host, where a person reads or types one.
const ThisMachine = "local"

// HostStatus is the state of the link to a host.
type HostStatus string

// The statuses of a host.
const (
	HostConnecting  HostStatus = "connecting" // for the first time
	HostConnected   HostStatus = "connected"
	HostUnreachable HostStatus = "unreachable"
)

// Host is another machine whose sessions are in a snapshot.
type Host struct {
	Name      string
	Status    HostStatus
	Fault     Problem   // why it is unreachable
	HeardAt   time.Time // when an unreachable one was last heard from, and so the age of its sessions; zero if never
	CanUpload bool      // this binary would serve there
	ReadOnly  bool
	Version   string // of its fleettop

	HookInstalled, GuardRunning bool
}

// Err is that of an unreachable host, or nil.
func (h Host) Err() error {
	if h.Status != HostUnreachable {
		return nil
	}
	return Unreachable.With(strings.TrimSuffix(h.Name+" is unreachable: "+h.Fault.What+"; "+h.Fault.Fix, "; "))
}

// HostLabel is a host's name for a person.
func HostLabel(name string) string {
	if name == "" {
		return ThisMachine
	}
	return name
}

// OnHost puts the name of a host, other than this machine, before a text.
func OnHost(name, text string) string {
	if name == "" || text == "" {
		return text
	}
	return name + ": " + text
}

// Host returns the one with a name. This machine is always connected.
func (s *Snapshot) Host(name string) Host {
	if at := slices.IndexFunc(s.Hosts, func(host Host) bool { return host.Name == name }); at >= 0 {
		return s.Hosts[at]
	}
	return Host{Name: name, Status: HostConnected}
}

// HostsThatAre lists the hosts with a status.
func (s *Snapshot) HostsThatAre(status HostStatus) []Host {
	return slices.DeleteFunc(slices.Clone(s.Hosts), func(host Host) bool { return host.Status != status })
}

// Machines names those that can have sessions: the hosts and, if it has a Claude folder, this one first.
func (s *Snapshot) Machines() (names []string) {
	if len(s.Hosts) == 0 || slices.ContainsFunc(s.Roots, func(root Root) bool { return root.Host == "" }) {
		names = []string{""}
	}
	for _, host := range s.Hosts {
		names = append(names, host.Name)
	}
	return names
}

// CutHost takes the name of a host and a colon off the start of what a person typed.
func (s *Snapshot) CutHost(typed string) (host, rest string, found bool) {
	for _, each := range s.Hosts {
		if after, has := strings.CutPrefix(typed, each.Name+":"); has && len(each.Name) > len(host) {
			host = each.Name
			rest = after
		}
	}
	if host != "" {
		return host, rest, true
	}
	rest, found = strings.CutPrefix(typed, ThisMachine+":")
	return "", rest, found
}

// Qualify moves the host that a person typed before an id into its place, and reports whether the ref
// says where it is. One that does not can be on any host.
func (s *Snapshot) Qualify(ref Ref) (_ Ref, located bool) {
	if ref.Provider != "" || ref.Host != "" {
		return ref, true
	}
	host, rest, found := s.CutHost(ref.String())
	if found {
		ref = ParseRef(rest)
		ref.Host = host
	}
	return ref, found
}

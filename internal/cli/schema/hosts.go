package schema

import (
	"time"

	"fleettop/fleet"
)

// Host is another machine, and whether its sessions could be read.
type Host struct {
	Name     string           `json:"name"`
	Status   fleet.HostStatus `json:"status"`
	Error    *string          `json:"error"`
	Fix      *string          `json:"fix"`
	HeardAt  *time.Time       `json:"heard_at"`
	Version  *string          `json:"version"`
	ReadOnly bool             `json:"read_only"`
}

// NewHost describes a host.
func NewHost(h fleet.Host) Host {
	return Host{
		h.Name, h.Status, OrNull(h.Fault.What), OrNull(h.Fault.Fix), timeOrNull(h.HeardAt),
		OrNull(h.Version), h.ReadOnly,
	}
}

// Hosts is what hosts prints.
type Hosts struct {
	Schema int    `json:"schema"`
	Hosts  []Host `json:"hosts"`
}

// NewHosts describes some.
func NewHosts(hosts []fleet.Host) Hosts { return Hosts{Version, each(hosts, NewHost)} }

package describe

import (
	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// HostTag stands before the name of what is on another machine.
func HostTag(host fleet.Host) draw.Line {
	if host.Status == fleet.HostConnected {
		return draw.TextIf(host.Name != "", theme.Info, host.Name+":")
	}
	return draw.Text(theme.Danger, "✗ "+host.Name+":")
}

// HostState says how the link to a host is, and how old what is shown of it.
func HostState(clock *kit.Clock, host fleet.Host) string {
	text := host.Name + " is " + string(host.Status)
	if host.Status != fleet.HostUnreachable {
		return text
	} else if !host.HeardAt.IsZero() {
		text += ", shown as " + clock.Since(host.HeardAt) + " ago"
	}
	return text + ": " + host.Fault.What
}

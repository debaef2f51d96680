package dialogs

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/theme"
	"fleettop/ui/describe"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// hostsDialog lists the other machines, over all that is known of the one under the cursor.
type hostsDialog struct{ list draw.List }

// Hosts opens on the first host that is unreachable.
func Hosts(snapshot *fleet.Snapshot) kit.Dialog {
	d := &hostsDialog{}
	d.list.SetCount(len(snapshot.Hosts))
	d.list.Cursor = max(0, slices.IndexFunc(snapshot.Hosts, func(host fleet.Host) bool { return host.Err() != nil }))
	return d
}

func (d *hostsDialog) Frame() kit.Frame {
	return kit.Frame{Title: "Hosts", Style: theme.Accent, Width: kit.DialogWidth + 16}
}

func (d *hostsDialog) Bindings(h kit.Host) []kit.Binding {
	host := h.Snapshot().Hosts[d.list.Cursor]
	acting := func(kind fleet.ActionKind) func() tea.Cmd {
		return func() tea.Cmd { return kit.Act(h, fleet.Action{Kind: kind, Hosts: []string{host.Name}}) }
	}
	return append([]kit.Binding{
		kit.Key{Default: "u", Acts: true}.Runs(acting(fleet.ActUpload)).As("upload fleettop").
			Needs(host.CanUpload, "That host needs no upload, or cannot run this binary."),
		kit.Fixed("r").Runs(acting(fleet.ActReconnect)).As("reconnect now").
			Needs(host.Status == fleet.HostUnreachable, "That host is not unreachable."),
		kit.Fixed("esc q").Does(func() { h.Close(d) }).As("close"),
	}, kit.Moves(&d.list)...)
}

func (d *hostsDialog) Draw(s kit.Scene) string {
	hosts := s.Snapshot.Hosts
	chosen := hosts[d.list.Cursor]
	f := draw.Facts{Width: s.Width, Label: 7, Lines: []draw.Line{nil}}
	if chosen.Status == fleet.HostUnreachable {
		f.Text("State", theme.Danger, describe.HostState(s.Clock, chosen))
		f.Text("Fix", theme.Text, chosen.Fault.Fix)
	}
	f.Text("Limits", theme.Muted,
		"Each host enforces its own, also while its link is down. A day's budget is for one host.")

	table := hostsTable(s)
	row := func(i int) draw.Line { return table.Row(hosts[i]) }
	rows := table.Draw(&d.list, s.Width, max(2, min(len(hosts)+1, s.Height-len(f.Lines))), row)
	return s.Rows(draw.Head(append(rows, f.Lines...), s.Height, s.Width)...)
}

func hostsTable(s kit.Scene) draw.Table[fleet.Host] {
	type column = draw.Column[fleet.Host]
	name := func(host fleet.Host, _ int) draw.Line { return draw.Text(theme.Bold, host.Name) }
	status := func(host fleet.Host, _ int) draw.Line {
		styles := map[fleet.HostStatus]theme.Style{fleet.HostConnected: theme.Good, fleet.HostUnreachable: theme.Danger}
		return draw.Text(styles[host.Status], string(host.Status))
	}
	today := func(host fleet.Host, _ int) draw.Line {
		known := host.Status == fleet.HostConnected || !host.HeardAt.IsZero()
		spend := s.Snapshot.SpendOn(host.Name, fleet.Midnight(s.Clock.Now))
		return draw.TextIf(known, theme.Text, humanize.Spend(spend))
	}
	version := func(host fleet.Host, _ int) draw.Line {
		return draw.Text(theme.Muted, kit.If(host.ReadOnly, "read-only ")+host.Version)
	}
	return draw.NewTable(s.Width-draw.ListMargin,
		column{Title: "HOST", Width: 12, Grow: 1, Cell: name},
		column{Title: "STATUS", Width: len(fleet.HostUnreachable), Cell: status},
		column{Title: "TODAY", Width: 8, Right: true, Drop: 1, Cell: today},
		column{Title: "FLEETTOP", Width: 16, Grow: 1, Drop: 2, Cell: version},
	)
}

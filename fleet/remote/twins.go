package remote

import (
	"fleettop/fleet"
	"fleettop/fleet/remote/link"
	"fleettop/fleet/remote/wire"
)

// twins has, for each host that is another name of a machine, the name under which that machine is counted.
type twins map[string]string

// findTwins prefers this machine, and then the first host that is connected.
func findTwins(here wire.Place, views []link.View) twins {
	found := twins{}
	counted := map[wire.Place]string{here: ""}
	for _, status := range []fleet.HostStatus{fleet.HostConnected, fleet.HostConnecting, fleet.HostUnreachable} {
		for _, view := range views {
			if view.Status != status || view.Place == "" {
				continue
			}
			if first, isTwin := counted[view.Place]; isTwin {
				found[view.Name] = first
			} else {
				counted[view.Place] = view.Name
			}
		}
	}
	return found
}

func (f *Fleet) twins() twins { return findTwins(f.merger.here, f.views()) }

// counted returns a ref under the name that the snapshot has for its machine.
func (t twins) counted(ref fleet.Ref) fleet.Ref {
	if first, isTwin := t[ref.Host]; isTwin {
		ref.Host = first
	}
	return ref
}

// without leaves the twins out of some machines' answers.
func without[A any](t twins, names []string, answers []A) (keptNames []string, kept []A) {
	for i, name := range names {
		if _, isTwin := t[name]; !isTwin {
			keptNames = append(keptNames, name)
			kept = append(kept, answers[i])
		}
	}
	return keptNames, kept
}

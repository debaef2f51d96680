package doctor

import (
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/engine/local"
	"fleettop/internal/humanize"
	"fleettop/internal/paths"
	"fleettop/internal/platform"
	claudefs "fleettop/sessionfs/claude"
)

// desktopFindings says where Claude Desktop's sessions were looked for, on a machine that can have any.
func desktopFindings(opts local.Options, snapshot *fleet.Snapshot) []Finding {
	const codeTab = "those of its Code tab are in the Claude folder"
	sessions := 0
	for _, session := range snapshot.Sessions {
		if claudefs.IsDesktopRoot(session.Root) {
			sessions++
		}
	}
	stores := claudefs.DesktopStores(opts.Roots)
	found := slices.DeleteFunc(slices.Clone(stores), func(store string) bool { return !paths.IsDir(store) })
	switch {
	case len(found) > 0:
		return []Finding{fine("desktop", fmt.Sprintf(
			"Claude Desktop has %s in %s, which are shown and counted but cannot be stopped; %s",
			humanize.Plural(sessions, "Cowork session"), strings.Join(found, " and "), codeTab))}
	case platform.Mac && len(stores) > 0:
		return []Finding{fine("desktop", "Claude Desktop has no Cowork session in "+stores[0]+"; "+codeTab)}
	}
	return nil
}

// managedFindings names an organisation's settings, and says if they keep the hook from running.
func managedFindings(opts local.Options) (findings []Finding) {
	for _, root := range opts.Roots {
		layers := claudefs.ReadManaged(root)
		var some []Finding
		for _, layer := range layers {
			if layer.Fault == "" {
				some = append(some, fine("managed", "read "+layer.Path))
			} else {
				some = append(some, caution("managed", layer.Path+" cannot be read: "+layer.Fault,
					"tell your administrator; until then it is not known whether hooks may run"))
			}
		}
		if cause := claude.HooksOffBySettings(layers); cause != "" {
			some = append(some, wrong("managed", "no kill, pause or limit reaches a session: "+cause,
				"ask your administrator to allow users' hooks; `fleettop kill --process` works without them"))
		}
		for _, finding := range some {
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

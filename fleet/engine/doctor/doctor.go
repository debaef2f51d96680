// Package doctor checks all that watching and control depend on, and says how to mend it.
package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/count"
	"fleettop/fleet/engine/local"
	"fleettop/internal/humanize"
	"fleettop/internal/lists"
	"fleettop/sessionfs"
)

// RootFix is the remedy for a Claude folder that cannot be read.
const RootFix = "run Claude Code once to make it, name the right one with --claude-dir or CLAUDE_CONFIG_DIR, " +
	"or try `fleettop demo`"

// caution is a finding that leaves fleettop working, with something that would make it work better.
func caution(topic, what, fix string) Finding {
	return Finding{topic, true, fleet.Problem{What: what, Fix: fix}}
}

// Findings is doctor's report.
func Findings(ctx context.Context, opts local.Options, snapshot *fleet.Snapshot, spent []*count.Spending) []Finding {
	findings := slices.Concat(rootFindings(snapshot), desktopFindings(opts, snapshot), managedFindings(opts))
	if path, version, err := opts.ClaudeVersion(ctx); err != nil {
		findings = append(findings, caution("claude", err.Error()+", so sweeps cannot run",
			"install Claude Code, or give a sweep --claude PATH"))
	} else {
		findings = append(findings, fine("claude", "Claude Code "+version+" at "+path))
	}
	findings = append(findings, controlFindings(opts, snapshot)...)
	findings = append(findings, watcherFinding(opts.Roots))
	findings = append(findings, damageFindings(snapshot)...)
	findings = append(findings, historyFindings(ctx, opts, spent)...)
	if len(snapshot.Unpriced) == 0 {
		findings = append(findings, fine("prices", "every model that was used has a price"))
	}
	for _, model := range snapshot.Unpriced {
		findings = append(findings, caution("prices",
			fmt.Sprintf("%q has no price: its tokens count, and its cost is left out", model),
			fmt.Sprintf("add [prices.%q] with input and output, in dollars per million tokens, to %s",
				model, opts.ConfigPath())))
	}
	return findings
}

func rootFindings(snapshot *fleet.Snapshot) []Finding {
	var findings []Finding
	for _, root := range snapshot.Roots {
		if root.Error != "" {
			findings = append(findings, wrong("root", root.Path+" cannot be read: "+root.Error, RootFix))
			continue
		}
		sessions, live := 0, 0
		for _, session := range snapshot.Sessions {
			if session.Root == root.Path {
				sessions++
				if session.Live() {
					live++
				}
			}
		}
		findings = append(findings,
			fine("root", fmt.Sprintf("%s holds %s, %d live", root.Path, humanize.Plural(sessions, "session"), live)))
	}
	return findings
}

func watcherFinding(roots []string) Finding {
	watcher := sessionfs.NewWatcher()
	defer watcher.Close()
	store := sessionfs.NewStore(roots, "")
	store.Watch(watcher)
	store.PollRoots(true)

	limits, fix := "", "raise the limit on open files with `ulimit -n`"
	if watches, instances := kernelLimit("max_user_watches"), kernelLimit("max_user_instances"); watches > 0 {
		limits = fmt.Sprintf(" (inotify allows each user %d watches in %d instances)", watches, instances)
		fix = fmt.Sprintf("run `sudo sysctl fs.inotify.max_user_watches=%d fs.inotify.max_user_instances=%d`",
			max(2*watches, 65536), max(2*instances, 256))
	}
	if err := watcher.Fault(); err != nil {
		return caution("watcher",
			"not every folder can be watched: "+err.Error()+limits+"; polling shows changes a few seconds late", fix)
	}
	return fine("watcher", "changes are reported as they happen"+limits)
}

func kernelLimit(name string) int {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/" + name) // only Linux has it
	limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return limit
}

func damageFindings(snapshot *fleet.Snapshot) []Finding {
	if len(snapshot.Damage) == 0 {
		return []Finding{fine("files", "none is damaged")}
	}
	var findings []Finding
	for _, damage := range snapshot.Damage {
		var faults []string
		fix := "check the file's owner and mode, or restore it from a backup; all else is counted"
		if damage.Lines > 0 {
			faults = append(faults, humanize.Plural(damage.Lines, "damaged line"))
			fix = "restore it from a backup if you have one; its whole records are counted, " +
				"so its totals may be too low"
		}
		faults = lists.AddNew(faults, damage.Reason)
		findings = append(findings, caution("files", damage.Path+": "+strings.Join(faults, "; "), fix))
	}
	return findings
}

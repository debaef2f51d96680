package claude

import (
	"cmp"
	"errors"

	"fleettop/internal/proc"
)

// listedProcess is a process with where it comes from.
type listedProcess struct {
	proc.Info
	children []*listedProcess
	hidden   bool   // its environment is
	byTool   bool   // it descends from a Bash tool, or may
	origin   string // the session of that tool, or Unclaimed
}

// newProcessTable tells of each process whether a Bash tool started it. running is as for FindShells.
func newProcessTable(processes []proc.Info, running map[int]string) map[int]*listedProcess {
	table := map[int]*listedProcess{}
	for _, process := range processes {
		environ, err := proc.Environ(process.PID)
		origin := ToolSession(environ)
		table[process.PID] = &listedProcess{
			Info: process, hidden: errors.Is(err, proc.ErrHidden), byTool: origin != "", origin: origin,
		}
	}
	for _, each := range table {
		if parent := table[each.Parent]; parent != nil && parent != each {
			parent.children = append(parent.children, each)
		}
	}
	for _, each := range table {
		if !each.hidden {
			continue
		}
		args, _ := proc.Cmdline(each.PID)
		_, wrapped := commandOf(args)
		// What launchd starts leads a group. A command that a shell left with & is in that shell's.
		leftBehind := each.Parent == 1 && each.Group > 1 && table[each.Group] == nil
		if wrapped || leftBehind {
			each.byTool = true
			each.origin = cmp.Or(each.originBelow(), running[each.Parent])
		}
	}
	for _, each := range table {
		if each.byTool {
			each.passOriginDown()
		}
	}
	return table
}

// originBelow is the origin that the nearest processes under a hidden one show.
func (p *listedProcess) originBelow() (origin string) {
	if !p.hidden {
		return p.origin
	}
	for _, child := range p.children {
		origin = cmp.Or(origin, child.originBelow())
	}
	return origin
}

func (p *listedProcess) passOriginDown() {
	for _, child := range p.children {
		if child.hidden && !child.byTool {
			child.byTool = true
			child.origin = p.origin
			child.passOriginDown()
		}
	}
}

package sweeps

import (
	"fmt"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// briefLines is how much of an answer or of verify's output stands above a diff.
const briefLines = 3

// reviewedWork is an item's work, made ready off the drawing path.
type reviewedWork struct {
	fleet.ItemWork
	diff  []fleet.DiffLine
	files []int // where each file's part begins
}

func layOutWork(work fleet.ItemWork) reviewedWork {
	laidOut := reviewedWork{ItemWork: work}
	laidOut.diff = slices.DeleteFunc(fleet.DiffLines(work.Diff), func(line fleet.DiffLine) bool {
		first, _, _ := strings.Cut(line.Text, " ")
		return line.Kind == fleet.DiffHeader && (first == "index" || first == "---" || first == "+++")
	})
	for i, line := range laidOut.diff {
		if line.Kind == fleet.DiffFile {
			laidOut.files = append(laidOut.files, i)
		}
	}
	return laidOut
}

// reviewPane scrolls through an item's facts and then its diff. It draws only the lines in view.
type reviewPane struct {
	key    workKey
	loaded bool
	work   reviewedWork
	err    error
	whole  bool

	facts      []draw.Line
	factsWidth int // for which they were laid out; 0 if they are out of date
	top, left  int
	height     int
}

func (p *reviewPane) take(work reviewedWork, err error) {
	p.work = work
	p.err = err
	p.loaded = true
	p.factsWidth = 0
}

func (p *reviewPane) length() int   { return len(p.facts) + len(p.work.diff) }
func (p *reviewPane) page() int     { return max(1, p.height-2) }
func (p *reviewPane) scroll(by int) { p.top = max(0, min(p.top+by, p.length()-p.height)) }

func (p *reviewPane) shift(steps int) {
	const columns = 20
	p.left = max(0, p.left+steps*columns)
}

func (p *reviewPane) toggleWhole() {
	p.whole = !p.whole
	p.top = 0
	p.factsWidth = 0
}

func (p *reviewPane) nextFile() {
	target := p.length()
	if at, _ := slices.BinarySearch(p.work.files, p.top-len(p.facts)+1); at < len(p.work.files) {
		target = len(p.facts) + p.work.files[at]
	}
	p.scroll(target - p.top)
}

func (p *reviewPane) previousFile() {
	target := 0
	if at, _ := slices.BinarySearch(p.work.files, p.top-len(p.facts)); at > 0 {
		target = len(p.facts) + p.work.files[at-1]
	}
	p.scroll(target - p.top)
}

func (p *reviewPane) position() draw.Line {
	if p.length() <= p.height {
		return nil
	}
	return draw.Text(theme.Muted, fmt.Sprintf("%d of %d lines", p.top+p.height, p.length()))
}

func (p *reviewPane) draw(s kit.Scene, item *fleet.SweepItem) (lines []draw.Line) {
	width, height := s.Width, s.Height
	if p.factsWidth != width {
		p.facts = p.layOutFacts(s, item)
		p.factsWidth = width
	}
	p.height = height
	p.scroll(0)
	for at := p.top; at < min(p.top+height, p.length()); at++ {
		if at < len(p.facts) {
			lines = append(lines, p.facts[at])
		} else {
			lines = append(lines, diffLine(p.work.diff[at-len(p.facts)], p.left, width))
		}
	}
	return lines
}

func (p *reviewPane) layOutFacts(s kit.Scene, item *fleet.SweepItem) []draw.Line {
	f := draw.Facts{Width: s.Width, Label: itemLabel}
	writeItemState(item, &f)
	for _, note := range append(slices.Clip(item.Notes), p.work.Remark) {
		f.Text("Flag", theme.Warn|theme.Bold, note)
	}
	if p.err != nil {
		f.Text("Fault", theme.Danger, p.err.Error())
	}
	brief := !p.whole
	part := func(label string, style theme.Style, text string, keepEnd bool) {
		lines := draw.Wrap(style, text, f.Room())
		more := draw.Text(theme.Muted, "… "+s.Keys.Label(keyWhole)+" shows all")
		switch {
		case !brief || len(lines) <= briefLines+1:
		case item.Branch == "" && label != "Verify": // with no diff there is room
		case keepEnd:
			lines = slices.Concat(lines[:1], []draw.Line{more}, lines[len(lines)-briefLines:])
		default:
			lines = append(lines[:briefLines], more)
		}
		f.Block(label, lines)
	}
	if brief {
		f.Text("Files", theme.Text, humanize.Some(item.Files))
	} else {
		f.Text("Files", theme.Text, strings.Join(item.Files, "\n"))
	}
	part("Error", theme.Danger, item.Error, true)
	part("Answer", theme.Text, p.work.Answer, false)
	part("Verify", theme.Good, p.work.Verified, true)
	return append(f.Lines, nil)
}

func diffLine(line fleet.DiffLine, left, width int) draw.Line {
	const mostBytes = 4 // in a cell, so that a line of megabytes costs no more than what shows
	visible := line.Text[:min(len(line.Text), mostBytes*(left+width+1))]
	text := strings.ReplaceAll(safetext.Code(visible), "\t", "    ")
	style := theme.Text
	switch line.Kind {
	case fleet.DiffFile:
		return draw.Rule(draw.Text(theme.Bold, fileOf(line.Text)).ClipLeft(width-2), width)
	case fleet.DiffHeader:
		return draw.Text(theme.Warn, text)
	case fleet.DiffHunk:
		return draw.Text(theme.Info, text)
	case fleet.DiffAdded:
		style = theme.Good
	case fleet.DiffRemoved:
		style = theme.Danger
	case fleet.DiffContext:
	}
	drawn := draw.Text(style, text)
	if left > 0 {
		drawn = drawn.Cut(0, 1).Then(drawn.Cut(1+left, 1+left+width))
	}
	return drawn.Clip(width)
}

// fileOf returns the path in the first line of a file's part, which has it twice unless it was renamed.
func fileOf(line string) string {
	paths := strings.TrimPrefix(line, "diff --git ")
	if half := len(paths) / 2; half > 2 && paths[2:half] == paths[min(len(paths), half+3):] {
		return paths[2:half]
	}
	return paths
}

package kit

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/progress"
	"charm.land/lipgloss/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// Scene is what there is to draw from, and the room to draw in.
type Scene struct {
	Snapshot      *fleet.Snapshot
	Clock         *Clock
	Theme         *theme.Theme
	Keys          KeyMap
	Width, Height int
}

// Sized returns the scene with other room.
func (s Scene) Sized(width, height int) Scene {
	s.Width = width
	s.Height = height
	return s
}

// Below returns the room that is left under a block.
func (s Scene) Below(block string) Scene { return s.Sized(s.Width, s.Height-HeightOf(block)) }

// Rows paints rows at the scene's width, as far as it is high.
func (s Scene) Rows(rows ...draw.Line) string {
	return draw.Block(s.Theme, rows, s.Width, min(len(rows), s.Height))
}

// Fill is Rows that takes all of the scene.
func (s Scene) Fill(rows []draw.Line) string { return draw.Block(s.Theme, rows, s.Width, s.Height) }

// Fit cuts or pads a block to the scene's height.
func (s Scene) Fit(block string) string {
	switch {
	case s.Height <= 0:
		return ""
	case HeightOf(block) > s.Height:
		return lipgloss.NewStyle().MaxHeight(s.Height).Render(block)
	}
	return Stack(block, s.Below(block).Fill(nil))
}

// HeightOf is a block's number of lines, of which the empty one has none.
func HeightOf(block string) int {
	if block == "" {
		return 0
	}
	return lipgloss.Height(block)
}

// Stack puts blocks of one width under one another, and leaves out the empty ones.
func Stack(blocks ...string) string {
	return strings.Join(slices.DeleteFunc(blocks, func(b string) bool { return b == "" }), "\n")
}

// Beside puts blocks side by side.
func Beside(blocks ...string) string { return lipgloss.JoinHorizontal(lipgloss.Top, blocks...) }

// Notice fills a view that has nothing to list with a title, and what to do about it.
func (s Scene) Notice(title string, paragraphs ...string) string {
	width := min(s.Width-4, 72)
	lines := draw.Wrap(theme.Bold, title, width)
	for _, paragraph := range paragraphs {
		lines = append(append(lines, nil), draw.Wrap(theme.Muted, paragraph, width)...)
	}
	widest := slices.MaxFunc(lines, func(a, b draw.Line) int { return a.Width() - b.Width() }).Width()
	return lipgloss.Place(s.Width, s.Height, lipgloss.Center, lipgloss.Center, s.Sized(widest, s.Height).Rows(lines...))
}

// Progress is a bar of width cells for work of which some is done.
func (s Scene) Progress(done, total, width int) draw.Line {
	bar := progress.New(progress.WithWidth(width), progress.WithoutPercentage(), progress.WithFillCharacters('■', '·'))
	bar.FullColor = s.Theme.Style(theme.Accent).GetForeground()
	bar.EmptyColor = s.Theme.Style(theme.Border).GetForeground()
	return draw.Painted(bar.ViewAs(float64(draw.Cells(float64(done)/float64(total), width)) / float64(width)))
}

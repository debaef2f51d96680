package kit

import (
	"slices"

	"charm.land/lipgloss/v2"

	"fleettop/theme"
	"fleettop/ui/draw"
)

// Box is a frame with text set into its edges.
type Box struct {
	Title, Corner, Foot draw.Line // top left, top right and bottom left
	Style               theme.Style
}

// BoxMargin is the width that a box's frame and padding take.
const BoxMargin = 4

// Inside returns the room in a box that takes all of a scene.
func (s Scene) Inside() Scene { return s.Sized(s.Width-BoxMargin, s.Height-2) }

// Around frames a block that is as wide as the inside of the scene.
func (b Box) Around(s Scene, content string) string {
	border := lipgloss.RoundedBorder()
	colour := s.Theme.Style(b.Style).GetForeground()
	if colour == (lipgloss.NoColor{}) {
		b.Style = theme.Text // a Lip Gloss border cannot be faint, and the edges must match it
	}
	sides := lipgloss.NewStyle().Border(border, false, true).BorderForeground(colour).Padding(0, 1)
	return Stack(
		s.Rows(b.edge(border.TopLeft, border.TopRight, b.Title, b.Corner, s.Width)),
		sides.Render(content),
		s.Rows(b.edge(border.BottomLeft, border.BottomRight, b.Foot, nil, s.Width)),
	)
}

// edge is drawn here, since a Lip Gloss border holds no text.
func (b Box) edge(first, last string, left, right draw.Line, width int) draw.Line {
	spaced := func(text draw.Line, room int) draw.Line {
		if len(text) == 0 || room < 3 {
			return nil
		}
		return slices.Concat(draw.Space(1), text.Clip(room-2), draw.Space(1))
	}
	right = spaced(right, width*2/3)
	left = spaced(left, width-3-right.Width())
	rule := draw.Repeat(b.Style, '─', width-2-left.Width()-right.Width())
	return slices.Concat(draw.Text(b.Style, first), left, rule, right, draw.Text(b.Style, last))
}

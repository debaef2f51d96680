package kit

import (
	"charm.land/bubbles/v2/viewport"

	"fleettop/theme"
	"fleettop/ui/draw"
)

// Pager is a window on lines, with no cursor. Its zero value is ready.
type Pager struct {
	port    viewport.Model
	content string // of the port, which measures every line that it is given
	read    bool
}

// Read reports whether the last line has been drawn.
func (p *Pager) Read() bool { return p.read }

// Move scrolls.
func (p *Pager) Move(by int) { p.port.SetYOffset(p.port.YOffset() + by) }

// Page is how many lines a page key scrolls by.
func (p *Pager) Page() int { return max(1, p.port.Height()-1) }

// Draw returns as much of a block as the scene has room for. When there is more, the last line says so.
func (p *Pager) Draw(s Scene, content string) string {
	if HeightOf(content) <= s.Height {
		*p = Pager{read: true}
		return content
	}
	p.port.SetWidth(s.Width)
	p.port.SetHeight(max(1, s.Height-1))
	if content != p.content {
		p.content = content
		p.port.SetContent(content)
	}
	p.Move(0)
	more := "↓ more"
	if p.port.AtBottom() {
		more = "↑ more"
		p.read = true
	}
	return Stack(p.port.View(), s.Rows(draw.Text(theme.Accent, more)))
}

// DrawRows is Draw for rows.
func (p *Pager) DrawRows(s Scene, rows []draw.Line) string {
	return p.Draw(s, s.Sized(s.Width, len(rows)).Rows(rows...))
}

package theme

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/charmbracelet/x/ansi"
)

// Choice is what the user asked for in config.
type Choice struct {
	Name   string
	ASCII  bool
	Colors map[string]string // by role
}

// Background is what a terminal says of its background.
type Background int

// The backgrounds.
const (
	Unknown Background = iota // it has not answered
	Dark
	Light
)

// Terminal is what is known of the terminal so far.
type Terminal struct {
	Background Background
	FewColors  bool // it has 16 colours or fewer
	NoColor    bool
}

// Theme is a palette turned into Lip Gloss styles.
type Theme struct {
	ascii     bool
	styles    [styles]lipgloss.Style
	sequences [styles]string // with which each style begins
}

// New builds the theme for a choice on a terminal. It always returns a usable theme: the error
// names the parts of the choice that it had to leave out.
func New(choice Choice, terminal Terminal) (*Theme, error) {
	name := strings.ToLower(choice.Name)
	colors, nameErr := pick(name, terminal)
	colorErr := colors.override(choice.Colors)
	if terminal.NoColor {
		colors = palette{}
	}
	t := &Theme{ascii: choice.ASCII || name == "ascii"}
	for style := range styles {
		t.styles[style] = colors.style(style, name != "high-contrast")
		t.sequences[style], _, _ = strings.Cut(t.styles[style].Render("_"), "_")
	}
	return t, errors.Join(nameErr, colorErr)
}

// Style returns the Lip Gloss style for a role and its attributes.
func (t *Theme) Style(style Style) lipgloss.Style { return t.styles[style] }

// Glyphs returns a frame in the characters that the theme may draw.
func (t *Theme) Glyphs(frame string) string {
	if t.ascii {
		return strings.Map(asciiGlyph, frame)
	}
	return frame
}

// Faded returns a block all in the colour of borders, to stand behind a dialog.
func (t *Theme) Faded(block string) string {
	var out strings.Builder
	t.Paint(&out, Border, ansi.Strip(block))
	return out.String()
}

// Paint writes one line of text in a style. A frame has thousands of such pieces, so it only wraps
// each in the sequence that Lip Gloss would.
func (t *Theme) Paint(out *strings.Builder, style Style, text string) {
	sequence := t.sequences[style]
	out.WriteString(sequence)
	out.WriteString(text)
	if sequence != "" {
		out.WriteString(ansi.ResetStyle)
	}
}

func pick(name string, terminal Terminal) (palette, error) {
	switch name {
	case "dark":
		return darkPalette(), nil
	case "light":
		return lightPalette(), nil
	case "high-contrast":
		if terminal.Background == Unknown {
			return palette{}, nil
		}
		return contrastPalette(terminal.Background == Dark), nil
	case "terminal":
		return terminalPalette(), nil
	case "", "auto", "ascii":
		return automatic(terminal), nil
	}
	return automatic(terminal), fmt.Errorf(
		"there is no theme %q; use auto, dark, light, high-contrast, terminal or ascii", name)
}

func automatic(terminal Terminal) palette {
	switch {
	case terminal.FewColors || terminal.Background == Unknown:
		return terminalPalette()
	case terminal.Background == Light:
		return lightPalette()
	}
	return darkPalette()
}

func (p *palette) override(colors map[string]string) error {
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(colors)) {
		role := slices.Index(roleNames(), strings.ToLower(name))
		value := parseColor(colors[name])
		switch {
		case role < 0:
			faults = append(faults,
				fmt.Errorf("there is no colour role %q; the roles are %s", name, strings.Join(roleNames(), ", ")))
		case value == nil:
			faults = append(faults,
				fmt.Errorf("the colour %q for %s is neither #rrggbb nor a number from 0 to 255", colors[name], name))
		default:
			p[role] = value
		}
	}
	return errors.Join(faults...)
}

func parseColor(text string) color.Color {
	if index, err := strconv.ParseUint(text, 10, 8); err == nil {
		return ansi.IndexedColor(index)
	}
	digits, isHex := strings.CutPrefix(text, "#")
	if value, err := strconv.ParseUint(digits, 16, 24); err == nil && isHex && len(digits) == 6 {
		return rgb(uint32(value))
	}
	return nil
}

// style falls back on attributes where the palette has no colour to tell a role by.
func (p *palette) style(style Style, mayFade bool) lipgloss.Style {
	role := style & roleMask
	selected := style&Selected != 0
	reversedRow := selected && p[selection] == nil
	s := lipgloss.NewStyle().Bold(style&Bold != 0).Reverse(reversedRow != (style&Reverse != 0))
	switch {
	case reversedRow:
		return s
	case p[role] != nil:
		s = s.Foreground(p[role])
	case mayFade && (role == Muted || role == Border):
		s = s.Faint(true)
	}
	if selected {
		s = s.Background(p[selection])
	}
	return s
}

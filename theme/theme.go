package theme

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strconv"
	"strings"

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

// Theme turns styles into escape sequences.
type Theme struct {
	ascii     bool
	sequences [styles]string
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
		t.sequences[style] = colors.sequence(style, name != "high-contrast")
	}
	return t, errors.Join(nameErr, colorErr)
}

// Paint writes text in a style.
func (t *Theme) Paint(out *strings.Builder, style Style, text string) {
	if t.ascii {
		text = strings.Map(asciiGlyph, text)
	}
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
	return automatic(terminal), fmt.Errorf("there is no theme %q; use auto, dark, light, high-contrast, terminal or ascii", name)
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
		role, value := slices.Index(roleNames(), strings.ToLower(name)), parseColor(colors[name])
		switch {
		case role < 0:
			faults = append(faults, fmt.Errorf("there is no colour role %q; the roles are %s", name, strings.Join(roleNames(), ", ")))
		case value == nil:
			faults = append(faults, fmt.Errorf("the colour %q for %s is neither #rrggbb nor a number from 0 to 255", colors[name], name))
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

// sequence falls back on attributes where the palette has no colour to tell a role by.
func (p *palette) sequence(style Style, mayFade bool) string {
	var s ansi.Style
	role, selected := style&roleMask, style&Selected != 0
	reversedRow := selected && p[selection] == nil
	switch {
	case reversedRow:
	case p[role] != nil:
		s = s.ForegroundColor(p[role])
	case mayFade && (role == Muted || role == Border):
		s = s.Faint()
	}
	if selected && !reversedRow {
		s = s.BackgroundColor(p[selection])
	}
	if style&Bold != 0 {
		s = s.Bold()
	}
	if reversedRow != (style&Reverse != 0) {
		s = s.Reverse(true)
	}
	if len(s) == 0 {
		return ""
	}
	return s.String()
}

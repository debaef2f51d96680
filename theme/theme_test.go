package theme

import (
	"image/color"
	"math"
	"strings"
	"testing"
)

func painted(t *testing.T, choice Choice, terminal Terminal, style Style) string {
	t.Helper()
	theme, err := New(choice, terminal)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	theme.Paint(&out, style, "▸")
	return strings.TrimSuffix(theme.Glyphs(out.String()), "\x1b[m")
}

func TestStylesSuitTheTerminal(t *testing.T) {
	for _, c := range []struct {
		name     string
		choice   Choice
		terminal Terminal
		style    Style
		want     string
	}{
		{"silent terminal", Choice{}, Terminal{}, Good, "\x1b[32m▸"},
		{"dark", Choice{}, Terminal{Background: Dark}, Good, "\x1b[38;2;127;216;143m▸"},
		{"light", Choice{}, Terminal{Background: Light}, Good, "\x1b[38;2;23;115;58m▸"},
		{"forced light", Choice{Name: "Light"}, Terminal{Background: Dark}, Good, "\x1b[38;2;23;115;58m▸"},
		{"16 colours", Choice{}, Terminal{Background: Dark, FewColors: true}, Good, "\x1b[32m▸"},
		{"no colour", Choice{Name: "dark"}, Terminal{NoColor: true}, Good | Selected, "\x1b[7m▸"},
		{"nothing faint", Choice{Name: "high-contrast"}, Terminal{Background: Dark}, Muted, "▸"},
		{"ascii", Choice{Name: "ascii"}, Terminal{}, Text, ">"},
		{
			"override", Choice{Colors: map[string]string{"Accent": "#ff8800", "selection": "236"}}, Terminal{},
			Accent | Selected, "\x1b[38;2;255;136;0;48;5;236m▸",
		},
	} {
		if got := painted(t, c.choice, c.terminal, c.style); got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFaultsAreNamedAndTheRestStillApplies(t *testing.T) {
	theme, err := New(Choice{
		Name: "neon", Colors: map[string]string{"acent": "1", "warn": "orange", "good": "9"},
	}, Terminal{})
	for _, want := range []string{`"neon"`, `"acent"`, `"orange"`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error %v does not name %s", err, want)
		}
	}
	if got := theme.sequences[Good]; got != "\x1b[38;5;9m" {
		t.Errorf("good is %q", got)
	}
}

// contrast is the ratio that WCAG defines.
func contrast(a, b color.Color) float64 {
	luminance := func(c color.Color) float64 {
		linear := func(channel uint32) float64 {
			v := float64(channel) / 0xffff
			if v <= 0.04045 {
				return v / 12.92
			}
			return math.Pow((v+0.055)/1.055, 2.4)
		}
		r, g, b, _ := c.RGBA()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

func TestColoursAreReadable(t *testing.T) {
	for _, c := range []struct {
		colors     palette
		background color.Color
		least      float64
	}{
		{darkPalette(), rgb(0x282c34), 4.5},
		{lightPalette(), color.White, 4.5},
		{contrastPalette(true), color.Black, 7},
		{contrastPalette(false), color.White, 7},
	} {
		for role, value := range c.colors[:roles] {
			if value != nil && Style(role) != Border && contrast(value, c.background) < c.least {
				t.Errorf("%s on %v has a contrast of %.1f",
					roleNames()[role], c.background, contrast(value, c.background))
			}
		}
	}
}

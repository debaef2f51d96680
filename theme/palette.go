package theme

import (
	"image/color"

	"github.com/charmbracelet/x/ansi"
)

// palette is a colour for each role, and then the background of the selected row. A nil colour
// is the terminal's own.
type palette [roles + 1]color.Color

const selection = roles

// roleNames are the keys of [theme.colors], in the order of a palette.
func roleNames() []string {
	return []string{"text", "muted", "border", "accent", "good", "info", "warn", "danger", "selection"}
}

func rgb(hex uint32) color.Color {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func darkPalette() palette {
	return palette{
		Muted: rgb(0x9399ab), Border: rgb(0x555b6e), Accent: rgb(0x82aaff), Good: rgb(0x7fd88f),
		Info: rgb(0x5fd0d8), Warn: rgb(0xf0c060), Danger: rgb(0xff7b86), selection: rgb(0x343a4d),
	}
}

func lightPalette() palette {
	return palette{
		Muted: rgb(0x626878), Border: rgb(0xb0b5c2), Accent: rgb(0x1f57c9), Good: rgb(0x17733a),
		Info: rgb(0x08707e), Warn: rgb(0x935b00), Danger: rgb(0xc42233), selection: rgb(0xdde5f7),
	}
}

func contrastPalette(dark bool) palette {
	if dark {
		return palette{
			Accent: rgb(0x87d7ff), Good: rgb(0x5fff5f), Info: rgb(0x00ffff), Warn: rgb(0xffff00), Danger: rgb(0xff8787),
		}
	}
	return palette{
		Accent: rgb(0x0000af), Good: rgb(0x005f00), Info: rgb(0x005f5f), Warn: rgb(0x703800), Danger: rgb(0xaf0000),
	}
}

// terminalPalette uses the terminal's own colours, which suit its background whatever that is.
func terminalPalette() palette {
	return palette{Accent: ansi.BrightBlue, Good: ansi.Green, Info: ansi.Cyan, Warn: ansi.Yellow, Danger: ansi.Red}
}

package jsontext

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestANeedleMissesNoSpellingOfItsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aZ9tn|  <_/\"\\\néЖ決😀")), 1, 8, -1).Draw(t, "text")
		written := strings.Repeat("x", rapid.IntRange(16<<10-40, 16<<10).Draw(t, "lead"))
		for _, r := range text {
			if rapid.Bool().Draw(t, "other case") {
				r = unicode.SimpleFold(r)
			}
			switch {
			case r == ' ':
				gap := rapid.SampledFrom([]string{" ", `\n`, `\t`, `\r`, `\u000a`})
				written += strings.Join(rapid.SliceOfN(gap, 1, 30).Draw(t, "gap"), "")
			case r == '\n' || rapid.Bool().Draw(t, "escaped"):
				for _, unit := range utf16.Encode([]rune{r}) {
					written += fmt.Sprintf(`\u%04X`, unit)
				}
			case strings.ContainsRune(`"\/`, r):
				written += `\` + string(r)
			default:
				written += string(r)
			}
		}
		if !NewNeedle(text).MayBeIn([]byte(written + `"`)) {
			t.Fatalf("%q is not found in %s", text, strings.TrimLeft(written, "x"))
		}
	})
	if NewNeedle("cart").MayBeIn([]byte(`"car\u001b\u003c t"`)) ||
		NewNeedle("the big cart").MayBeIn([]byte(`"then a big cart, and the big\ncar, and so on"`)) {
		t.Error("it finds what is not there")
	}
}

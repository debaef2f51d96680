package kit

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"fleettop/theme"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"
)

func sceneOf(width, height int) Scene {
	colours, _ := theme.New(theme.Choice{}, theme.Terminal{})
	return Scene{Theme: colours, Width: width, Height: height}
}

// The editor holds only a window on its text, and must still act as one on all of it would.
func TestAnEditorOfAnySizeEditsAtItsCursor(t *testing.T) {
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "15"), flag.Set("rapid.nofailfile", "true")
	piece := rapid.Custom(func(t *rapid.T) string {
		word := rapid.SampledFrom([]string{"word ", "\n", "\tgo build\n", "決済", "x"}).Draw(t, "word")
		return strings.Repeat(word, rapid.SampledFrom([]int{1, 30, 400}).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		left, right := []rune(piece.Draw(t, "first")), []rune{}
		var e Editor
		e.Set(string(left))
		press := func(code rune, mod tea.KeyMod) { e.Update(tea.KeyPressMsg{Code: code, Mod: mod}) }
		moveTo := func(at int) {
			all := slices.Concat(left, right)
			at = max(0, min(at, len(all)))
			left, right = slices.Clone(all[:at]), all[at:]
		}
		for range 12 {
			switch rapid.IntRange(0, 5).Draw(t, "step") {
			case 0:
				text := piece.Draw(t, "paste")
				e.Update(tea.PasteMsg{Content: strings.ReplaceAll(text, "\n", "\r\n")})
				left = append(left, []rune(text)...)
			case 1:
				press(tea.KeyHome, tea.ModCtrl)
				moveTo(0)
			case 2:
				press(tea.KeyEnd, tea.ModCtrl)
				moveTo(math.MaxInt)
			case 3:
				for range 20 {
					press(tea.KeyLeft, 0)
					moveTo(len(left) - 1)
				}
			case 4:
				for range 20 {
					press(tea.KeyRight, 0)
					moveTo(len(left) + 1)
				}
			case 5:
				for range 20 {
					press(tea.KeyBackspace, 0)
					left = left[:max(0, len(left)-1)]
				}
			}
			e.Update(tea.KeyPressMsg{Code: '|', Text: "|"})
			left = append(left, '|')
			if want := string(left) + string(right); e.Value() != want {
				t.Fatalf("the text is %q, want %q", e.Value(), want)
			}
			if lines := e.Draw(sceneOf(60, 8), ""); len(lines) > 8 || !strings.Contains(fmt.Sprint(lines), "|") {
				t.Fatalf("it shows %q", lines)
			}
		}
	})
}

func TestTheArrowsReachEveryLineOfALongText(t *testing.T) {
	const lines = 100
	var e Editor
	e.Set(strings.Repeat("line\n", lines-1))
	for _, by := range []int{-1, 1} {
		moves := 0
		for e.MoveLine(by) {
			moves++
		}
		if moves != lines-1 {
			t.Errorf("by %d it moved %d times", by, moves)
		}
	}
}

// BenchmarkTyping times a key to the editor's lines, in a prompt of 50 KB.
func BenchmarkTyping(b *testing.B) {
	for name, end := range map[string]string{"lines": "\n", "paragraph": " "} {
		b.Run(name, func(b *testing.B) {
			var e Editor
			e.Set(strings.Repeat(strings.Repeat("some words ", 8)+end, 560))
			scene := sceneOf(90, 20)
			for i := 0; b.Loop(); i++ {
				e.Update([]tea.KeyPressMsg{{Code: 'a', Text: "a"}, {Code: tea.KeyBackspace}}[i%2])
				e.Draw(scene, "")
			}
		})
	}
}

package ui

import (
	"flag"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"fleettop/fleet"
	"fleettop/theme"
)

var (
	update = flag.Bool("update", false, "rewrite the golden frames")
	frames = flag.String("frames", "", "`folder` to write each frame to in colour, light and dark, to look at")
)

// tours reach every view and dialog of busySource.
var tours = []struct{ name, keys string }{
	{"fleet", ""},
	{"fleet-workflow", "/ 'review-pages' enter esc"},
	{"fleet-all-by-cost", "a o"},
	{"fleet-filter", "/ 'status:running_cost>0.3'"},
	{"confirm", "j x"},
	{"budget", "j b '2.5' tab"},
	{"shells", "S space"},
	{"details", "j j enter"},
	{"details-facts", "j j enter d"},
	{"details-search", "j j enter d d / 'forbidden' enter"},
	{"details-session", "enter"},
	{"details-workflow", "/ 'review-pages' enter enter"},
	{"copy", "c"},
	{"warnings", "w"},
	{"status", "i"},
	{"log", "L"},
	{"help", "?"},
	{"form", "s 'packages/*' tab 'Count_uses_of_legacyClient()_in_{item}'"},
	{"form-plan", "s 'packages/*' tab 'Count_{item}' enter"},
	{"sweeps", "2"},
	{"sweeps-item", "2 n"},
	{"sweeps-result", "2 enter v"},
	{"sweeps-applied", "2 j A y"},
	{"review", "2 j V"},
	{"retry", "2 V r ctrl+j 'Try_again'"},
	{"timeline", "3"},
	{"timeline-ended", "3 ] ]"},
	{"timeline-sweep", "3 [ [ o"},
	{"inbox", "5"},
	{"inbox-deny", "5 d 'not_now'"},
	{"search", "F 'wise'"},
	{"usage", "4"},
	{"usage-sessions", "4 enter"},
	{"usage-agents", "4 enter enter"},
	{"usage-projects", "4 o a"},
}

func TestGoldenFrames(t *testing.T) {
	check := func(name string, width, height int, source *fakeFleet, opts Options, keys string) {
		name = fmt.Sprintf("%s-%dx%d", name, width, height)
		t.Run(name, func(t *testing.T) {
			onScreen(t, width, height, source, opts, func(s *screen) {
				s.press(keys)
				s.wait(time.Second / 4)
				s.matchesGolden(name)
			})
		})
	}
	for _, tour := range tours {
		check(tour.name, 80, 24, busySource(), Options{}, tour.keys)
		if slices.Contains([]string{"fleet", "details", "help", "timeline"}, tour.name) { // which a wide screen changes
			check(tour.name, 160, 50, busySource(), Options{}, tour.keys)
		}
	}
	check("ascii-demo", 80, 24, busySource(), Options{Demo: true, Theme: theme.Choice{Name: "ascii"}}, "")
	check("recent-read-only", 80, 24, &fakeFleet{snapshot: snapshotOf(history()...)}, Options{ReadOnly: true}, "")
	check("empty", 80, 24, &fakeFleet{snapshot: snapshotOf()}, Options{}, "")
	check("deep-chain", 80, 24, &fakeFleet{snapshot: deepChain(79)}, Options{}, "G")
}

func deepChain(depth int) *fleet.Snapshot {
	var below []*branch
	for ; depth > 0; depth-- {
		below = []*branch{
			agent(fmt.Sprint("deep", depth), fmt.Sprint("level ", depth), fleet.Running, 5, 3, 0.01,
				"waits on 1", below...),
		}
	}
	return snapshotOf(session("deep", "/home/dev/shop", "Recurse", fleet.SessionIdle, 6, 3, 0.1, below...))
}

func (s *screen) matchesGolden(name string) {
	path := filepath.Join("testdata", name+".txt")
	if *update {
		s.write(path, s.text())
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != s.text() {
		s.t.Errorf("the frame differs from %s (%v); go test ./ui -update accepts it:\n%s", path, err, s.text())
	}
	if *frames != "" {
		for shade, background := range map[string]color.Color{"dark": color.Black, "light": color.White} {
			s.send(tea.BackgroundColorMsg{Color: background})
			s.write(filepath.Join(*frames, name+"-"+shade+".ansi"), s.model.View().Content)
		}
	}
}

func (s *screen) write(path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		s.t.Fatal(err)
	}
}

func TestEveryFrameFitsAnySize(t *testing.T) {
	for _, tour := range tours {
		t.Run(tour.name, func(t *testing.T) {
			onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
				s.press(tour.keys)
				for _, width := range []int{0, 1, 39, 40, 41, 57, 79, 109, 139, 141, 400} {
					for _, height := range []int{0, 11, 12, 13, 17, 25, 90} {
						s.send(tea.WindowSizeMsg{Width: width, Height: height})
						s.fits(width, height)
					}
				}
			})
		})
	}
}

func (s *screen) fits(width, height int) {
	s.t.Helper()
	lines := strings.Split(s.model.View().Content, "\n")
	if width < leastWidth || height < leastHeight {
		return
	}
	for _, line := range lines {
		if ansi.StringWidth(line) > width || len(lines) != height {
			s.t.Fatalf("the frame does not fit %d×%d:\n%s", width, height, s.text())
		}
	}
}

func TestASCIIThemeDrawsOnlyASCII(t *testing.T) {
	for _, tour := range tours {
		onScreen(t, 160, 50, busySource(), Options{Theme: theme.Choice{ASCII: true}}, func(s *screen) {
			s.press(tour.keys)
			for _, r := range s.text() {
				if r > unicode.MaxASCII && !unicode.In(r, unicode.Han, unicode.Hiragana) {
					s.t.Fatalf("%s draws %q", tour.name, r)
				}
			}
		})
	}
}

const poison = "\x1b]0;owned\a\x1b[2J\u009b31m\r\b\u202e"

// poisonText adds escape sequences to every string that can be reached from a value. Ids get the
// same suffix wherever they stand, so they still match.
func poisonText(v reflect.Value, seen map[uintptr]bool) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() && v.CanSet() && v.Len() > 0 {
			v.SetString(poison + v.String() + poison)
		}
	case reflect.Pointer:
		if !v.IsNil() && !seen[v.Pointer()] {
			seen[v.Pointer()] = true
			poisonText(v.Elem(), seen)
		}
	case reflect.Slice:
		for i := range v.Len() {
			poisonText(v.Index(i), seen)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				poisonText(v.Field(i), seen)
			}
		}
	}
}

func TestEscapeSequencesNeverReachTheTerminal(t *testing.T) {
	styling := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, tour := range tours {
		t.Run(tour.name, func(t *testing.T) {
			e := busySource()
			for _, data := range []any{e.snapshot, &e.details, &e.entries, &e.shells, &e.ask, &e.items} {
				poisonText(reflect.ValueOf(data), map[uintptr]bool{})
			}
			onScreen(t, 160, 50, e, Options{}, func(s *screen) {
				shown := false
				for key := range strings.FieldsSeq("g " + tour.keys + " z") {
					s.press(key)
					shown = shown || strings.Contains(s.text(), "]0;")
					s.fits(160, 50)
					for _, r := range styling.ReplaceAllString(s.model.View().Content, "") {
						if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
							s.t.Fatalf("after %s the frame holds %q", key, r)
						}
					}
				}
				if !shown {
					s.t.Fatal("the poisoned text was never on screen")
				}
			})
		})
	}
}

package ui

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet/sweep/spec"
)

func (s *screen) goToField(name string) {
	for range spec.Fields() {
		if strings.Contains(s.text(), "▌"+name+" ") {
			return
		}
		s.press("tab")
	}
	s.t.Fatalf("the form has no field %s", name)
}

func TestFormPreviewsAndThenStarts(t *testing.T) {
	onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
		s.press("s 'packages/*'")
		s.wait(time.Second)
		s.shows("60 items", "3 waves of 20")
		if len(s.source.planned) != 1 {
			s.t.Fatalf("one burst of typing was planned %d times", len(s.source.planned))
		}
		s.goToField("prompt")
		s.send(tea.PasteMsg{Content: "Count\r\nin {item}"})
		s.press("tab '30' tab 'haiku' tab space tab backspace '5' enter")
		s.shows("2 waves of 30")
		s.press("esc esc s enter")
		if len(s.source.started) > 0 {
			s.t.Fatal("it started without a y")
		}
		s.press("y")
		want := spec.Default()
		want.Glob = "packages/*"
		want.Prompt = "Count\nin {item}"
		want.Wave = 30
		want.Model = "haiku"
		want.Count = true
		want.Budget = 15
		if len(s.source.started) != 1 || !reflect.DeepEqual(s.source.started[0].Spec, want) {
			s.t.Fatalf("started %+v", s.source.started)
		}

		next := busyFleet()
		next.Sweeps[0].ID, next.Sweeps[0].Name = "sw-new", "fresh"
		s.publish(next)
		s.cursorOn("sweep fresh")
	})
}

func TestFormPointsAtTheFieldAtFault(t *testing.T) {
	onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
		s.press("s 'nothing/*'")
		s.goToField("wave")
		s.press("'999' tab enter")
		s.cursorOn("wave")
		s.shows("from 1 to 256")
		s.press("ctrl+u '5' enter")
		s.cursorOn("glob")
		s.shows("matches nothing")
	})
}

func TestFormRunsNoCommandWhileItIsTyped(t *testing.T) {
	onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
		s.press("s")
		s.goToField("items-command")
		s.press("'git_ls-files'")
		s.wait(time.Second)
		if len(s.source.planned) > 0 {
			s.t.Fatal("a half-typed command was planned")
		}
		s.press("enter")
		s.shows("60 items")
	})
}

func TestPlannersItemsNeedTheirOwnYes(t *testing.T) {
	onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
		s.press("s")
		s.goToField("plan")
		s.press("'List_them' enter")
		s.shows("Run the planner?")
		s.update(keyNamed("y"))
		s.update(keyNamed("y"))
		s.settle()
		s.shows("Start this sweep?", "the planner spent $0.02")
		if len(s.source.started) > 0 {
			s.t.Fatal("it started on a y typed before the items were shown")
		}
	})
}

func TestRunAgainSaveAndLoad(t *testing.T) {
	onScreen(t, 80, 24, busySource(), Options{}, func(s *screen) {
		s.press("2 R")
		s.shows("Count uses in {item}", "rolling          [x]")
		s.press("'x' ctrl+s enter")
		s.shows("Saved sweep.toml (packages/*x)")
		s.press("ctrl+o 'audit.toml' enter")
		s.lacks("packages/*x")
		s.press("esc W enter")
		s.shows("Saved sweep.toml (packages/*)")
	})
}

func TestThePromptIsEditedOverManyLines(t *testing.T) {
	source := busySource()
	onScreen(t, 80, 24, source, Options{}, func(s *screen) {
		s.press("s 'packages/*' down 'First_{item}' ctrl+j 'third' up ctrl+e ctrl+j 'second'")
		if !regexp.MustCompile(`prompt +First {item} .*\n.*▌ +second .*\n.*▌ +third `).MatchString(s.text()) {
			s.t.Fatalf("the lines do not stand under one another:\n%s", s.text())
		}
		s.send(tea.PasteMsg{Content: strings.Repeat("\nmore", 300) + "\nlast\x1b[2J"})
		s.shows("last", "Preview")
		s.fits(80, 24)
		s.press("down down")
		s.cursorOn("wave")

		source.refusal = errors.New("no room on the disk")
		s.press("enter y")
		s.shows("no room on the disk")
		s.press("s")
		s.shows("First {item} second")
		want := "First {item}\nsecond" + strings.Repeat("\nmore", 300) + "\nlast"
		if got := source.started[0].Spec.Prompt; !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "\nthird") {
			s.t.Errorf("the prompt is %q", got)
		}
	})
}

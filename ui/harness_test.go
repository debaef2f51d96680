package ui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"fleettop/ui/kit"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"fleettop/fleet"
)

// screen drives a Model as Bubble Tea would, on a fake clock.
type screen struct {
	t       *testing.T
	model   *Model
	source  *fakeFleet
	msgs    chan tea.Msg
	other   []tea.Msg // for Bubble Tea itself, such as a quit or a notification
	updates int
}

func onScreen(t *testing.T, width, height int, source *fakeFleet, opts Options, story func(s *screen)) {
	t.Helper()
	onScreenThrough(t, source, width, height, source, opts, story)
}

// onScreenThrough has the UI reach the fleet through another Source.
func onScreenThrough(
	t *testing.T, through fleet.Source, width, height int, source *fakeFleet, opts Options, story func(s *screen),
) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		start := time.Now()
		opts.Now = func() time.Time { return noon.Add(time.Since(start)) }
		source.published = make(chan *fleet.Snapshot)
		s := &screen{t: t, model: New(ctx, through, source, opts), source: source, msgs: make(chan tea.Msg, 1000)}
		defer func() {
			cancel()
			time.Sleep(1000 * time.Hour)
		}()
		s.start(s.model.Init())
		s.send(tea.WindowSizeMsg{Width: width, Height: height})
		story(s)
	})
}

func (s *screen) start(cmd tea.Cmd) {
	if cmd != nil {
		go func() { s.msgs <- cmd() }()
	}
}

func (s *screen) update(msg tea.Msg) {
	s.updates++
	_, cmd := s.model.Update(msg)
	s.start(cmd)
}

func (s *screen) send(msg tea.Msg) {
	s.update(msg)
	s.settle()
}

func (s *screen) settle() {
	for synctest.Wait(); len(s.msgs) > 0; synctest.Wait() {
		switch msg := (<-s.msgs).(type) {
		case tea.BatchMsg:
			for _, cmd := range msg {
				s.start(cmd)
			}
		case kit.Reply:
			s.update(msg)
		default:
			s.other = append(s.other, msg)
		}
	}
}

func (s *screen) wait(d time.Duration) {
	const step = 250 * time.Millisecond
	for ; d > 0; d -= step {
		time.Sleep(step)
		s.settle()
	}
}

func (s *screen) publish(snapshot *fleet.Snapshot) {
	s.source.published <- snapshot
	s.settle()
}

func keyNamed(name string) tea.KeyPressMsg {
	codes := map[string]rune{
		"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "up": tea.KeyUp, "down": tea.KeyDown,
		"backspace": tea.KeyBackspace, "left": tea.KeyLeft, "home": tea.KeyHome,
	}
	if code, special := codes[name]; special {
		return tea.KeyPressMsg{Code: code}
	}
	if letter, control := strings.CutPrefix(name, "ctrl+"); control {
		return tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl}
	}
	if name == "space" {
		name = " "
	}
	return tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
}

// press takes keys between spaces. A word in quotes is typed, with _ for a space.
func (s *screen) press(keys string) {
	for key := range strings.FieldsSeq(keys) {
		text, quoted := strings.CutPrefix(key, "'")
		if !quoted {
			s.send(keyNamed(key))
			continue
		}
		for _, r := range strings.ReplaceAll(strings.TrimSuffix(text, "'"), "_", " ") {
			s.send(keyNamed(string(r)))
		}
	}
}

func (s *screen) text() string {
	lines := strings.Split(ansi.Strip(s.model.View().Content), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

func (s *screen) shows(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(s.text(), text) {
			s.t.Fatalf("the screen lacks %q:\n%s", text, s.text())
		}
	}
}

func (s *screen) lacks(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if strings.Contains(s.text(), text) {
			s.t.Fatalf("the screen shows %q:\n%s", text, s.text())
		}
	}
}

func (s *screen) cursorOn(text string) {
	s.t.Helper()
	if !slices.ContainsFunc(strings.Split(s.text(), "\n"), func(line string) bool {
		return strings.Contains(line, "▌") && strings.Contains(line, text)
	}) {
		s.t.Fatalf("the cursor is not on %q:\n%s", text, s.text())
	}
}

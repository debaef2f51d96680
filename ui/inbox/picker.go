package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
	"fleettop/ui/kit"
)

// picker asks an agent's questions, one after the other. Its last row takes the user's own words.
type picker struct {
	questions []fleet.Question
	send      func(answers []string) tea.Cmd

	answers []string
	cursor  int
	ticked  []int
	own     kit.Input
}

func (p *picker) question() fleet.Question { return p.questions[len(p.answers)] }

func (p *picker) Frame() kit.Frame {
	count := kit.If(len(p.questions) > 1, fmt.Sprintf(" %d of %d", len(p.answers)+1, len(p.questions)))
	return kit.Frame{Title: "Question" + count, Style: theme.Accent, Width: kit.DialogWidth}
}

func (p *picker) Typing() bool { return p.cursor == len(p.question().Options) }

func (p *picker) Type(_ kit.Host, msg tea.Msg) tea.Cmd {
	p.own.Update(msg)
	return nil
}

func (p *picker) Move(by int) { p.cursor = max(0, min(p.cursor+by, len(p.question().Options))) }

func (p *picker) Page() int { return kit.ToTheEnd }

func (p *picker) Bindings(h kit.Host) []kit.Binding {
	question := p.question()
	bindings := []kit.Binding{
		kit.Fixed("enter").Runs(func() tea.Cmd { return p.take(h) }).As("answer").
			Needs(p.answer() != "", "Type your answer first."),
		kit.Fixed("up").Does(func() { p.Move(-1) }),
	}
	if !p.Typing() {
		if question.Multiple {
			bindings = append(bindings, kit.Fixed("space").Does(p.tick).As("tick"))
		}
		for i := range min(len(question.Options)+1, 9) {
			bindings = append(bindings, kit.Fixed(strconv.Itoa(i+1)).Does(func() {
				p.cursor = i
				p.tick()
			}))
		}
		bindings = append(bindings, kit.Moves(p)...)
	}
	return append(bindings, kit.Fixed("esc").Does(func() { h.Close(p) }).As("cancel"))
}

func (p *picker) tick() {
	if at := slices.Index(p.ticked, p.cursor); at >= 0 {
		p.ticked = slices.Delete(p.ticked, at, at+1)
	} else if p.question().Multiple && !p.Typing() {
		p.ticked = append(p.ticked, p.cursor)
	}
}

// answer is what enter would give.
func (p *picker) answer() string {
	var picks []string
	for i, option := range p.question().Options {
		if slices.Contains(p.ticked, i) || len(p.ticked) == 0 && i == p.cursor {
			picks = append(picks, option.Label)
		}
	}
	if own := strings.TrimSpace(p.own.Value()); own != "" && (p.Typing() || p.question().Multiple) {
		picks = append(picks, own)
	}
	return strings.Join(picks, ", ")
}

func (p *picker) take(h kit.Host) tea.Cmd {
	answers := append(p.answers, p.answer())
	if len(answers) == len(p.questions) {
		h.Close(p)
		return p.send(answers)
	}
	*p = picker{questions: p.questions, send: p.send, answers: answers}
	return nil
}

func (p *picker) Draw(s kit.Scene) string {
	question := p.question()
	lines := append(draw.Head(draw.Wrap(theme.Bold, question.Text, s.Width), s.Height/2, s.Width), nil)
	for i, option := range question.Options {
		head := p.head(i)
		if question.Multiple {
			head = head.Then(draw.Checkbox(slices.Contains(p.ticked, i))).Then(draw.Space(1))
		}
		room := s.Width - head.Width()
		text := append(draw.Wrap(theme.Bold, option.Label, room), draw.Wrap(theme.Muted, option.Description, room)...)
		share := (s.Height - len(lines) - 1) / (len(question.Options) - i)
		lines = append(lines, draw.Hang(head, draw.Head(text, max(1, share), room))...)
	}
	head := p.head(len(question.Options))
	const example = "your own answer"
	own := draw.Text(theme.Muted, cmp.Or(p.own.Value(), example))
	if p.Typing() {
		own = p.own.Draw(s.Sized(s.Width-head.Width(), 1), example)
	}
	return s.Rows(append(lines, head.Then(own))...)
}

func (p *picker) head(row int) draw.Line {
	pointer := draw.TextIf(row == p.cursor, theme.Accent|theme.Bold, "›").Fit(2)
	return pointer.Add(theme.Accent, strconv.Itoa(row+1)+". ")
}

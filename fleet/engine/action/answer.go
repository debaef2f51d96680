package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/internal/humanize"
)

// deniedText begins what a thread is told of a denial.
const deniedText = "The user denied this in fleettop."

// answerStep answers one item of the inbox: a prompt through the hook that waits for it, and a turn's end by
// the next prompt.
func (p planner) answerStep() (s step, err error) {
	item, err := p.snapshot.FindNeed(p.action.Need)
	if err != nil {
		return step{}, err
	}
	kind := p.action.Kind
	switch {
	case item.Node.Sweep != nil:
		return step{}, fleet.Invalid.With("a sweep takes no answer; `fleettop sweep` has what can be done with it")
	case !item.Blocks() && kind != fleet.ActAnswer:
		return step{}, fleet.Invalid.With(fmt.Sprintf("%s asks no permission; `fleettop answer` gives it a prompt",
			item.Node.Label()))
	case !item.Blocks():
		s, err = p.sayStep(item.Node)
	case !item.Prompt.Open():
		return step{}, undeliverable(item.Node, item.WhyClosed())
	default:
		s, err = p.promptStep(item)
	}
	s.target = item.Node.Ref()
	s.need = item.ID
	// it was named by its session, and may be a new one
	if item.Blocks() && !strings.EqualFold(p.action.Need, item.ID) {
		s.ask = true
	}
	return s, err
}

func (p planner) promptStep(item fleet.InboxItem) (step, error) {
	prompt := item.Prompt
	s := step{shown: prompt.Body}
	who := item.Node.Label() + " in " + item.Project()
	var letter control.Letter
	var done string
	switch isQuestion := len(prompt.Questions) > 0; {
	case p.action.Kind == fleet.ActDeny:
		letter.Text = strings.TrimSpace(deniedText + " " + strings.Join(p.action.Words, " "))
		s.question = "Deny this to " + who + "?"
		done = "denied " + item.Text
	case p.action.Kind == fleet.ActApprove && !isQuestion:
		letter.Allow = true
		s.question = fmt.Sprintf("Approve this %s call of %s, once?", prompt.Tool, who)
		s.ask = p.action.By == fleet.ByUI
		done = "approved " + item.Text
	case p.action.Kind == fleet.ActAnswer && isQuestion:
		answers, err := chosen(prompt.Questions, p.action.Words)
		if err != nil {
			return step{}, err
		}
		letter = control.Letter{Allow: true, Answers: answers}
		s.question = "Answer " + who + " so?"
		done = "answered " + strings.Join(answers, "; ")
	case isQuestion:
		return step{}, fleet.Invalid.With("that is a question; use `fleettop answer`, or `fleettop deny` to decline it")
	default:
		return step{}, fleet.Invalid.With("that asks for permission; use `fleettop approve` or `fleettop deny`")
	}
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		id, err := p.installer.Post(prompt.Request, letter)
		if err != nil {
			return fleet.Outcome{}, err
		}
		if p.installer.Recall(ctx, id, takePatience) {
			return fleet.Outcome{}, undeliverable(item.Node, "it no longer waits for fleettop, so nothing was answered")
		}
		if !prompt.Hidden { // Claude Code's own dialog was up too
			if err := p.checkTaken(ctx, item, letter); err != nil {
				return fleet.Outcome{}, err
			}
		}
		return fleet.Outcome{Message: done}, nil
	}
	return s, nil
}

// chosen turns the user's words into one answer for each question. A number or a label picks that option, several
// between commas pick several where that is allowed, and anything else is their own answer.
func chosen(questions []fleet.Question, words []string) ([]string, error) {
	if len(questions) == 1 {
		words = []string{strings.Join(words, " ")}
	}
	if len(words) != len(questions) || slices.ContainsFunc(words, func(w string) bool {
		return strings.TrimSpace(w) == ""
	}) {
		return nil, fleet.Invalid.With(fmt.Sprintf("it asks %s; give one answer for each, in order",
			humanize.Plural(len(questions), "question")))
	}
	answers := make([]string, len(words))
	for i, question := range questions {
		answers[i] = cmp.Or(labelOf(question, words[i]), words[i])
		var labels []string
		for pick := range strings.SplitSeq(words[i], ",") {
			labels = append(labels, labelOf(question, pick))
		}
		if question.Multiple && !slices.Contains(labels, "") {
			answers[i] = strings.Join(labels, ", ")
		}
	}
	return answers, nil
}

// labelOf returns the option that a word picks, or "". A label outranks a position, since it may be a number.
func labelOf(question fleet.Question, word string) string {
	word = strings.TrimSpace(word)
	for _, option := range question.Options {
		if strings.EqualFold(option.Label, word) {
			return option.Label
		}
	}
	if position, _ := strconv.Atoi(word); position >= 1 && position <= len(question.Options) {
		return question.Options[position-1].Label
	}
	return ""
}

// dismissSteps takes the ends of turns and of sweeps out of the inbox.
func (p planner) dismissSteps() ([]step, error) {
	items := slices.DeleteFunc(p.snapshot.Inbox(), func(item fleet.InboxItem) bool { return item.Blocks() })
	if !p.action.All {
		item, err := p.snapshot.FindNeed(p.action.Need)
		if err != nil {
			return nil, err
		} else if item.Blocks() {
			return nil, fleet.Invalid.With(item.Node.Label() + " waits for an answer, so that stays in the inbox")
		}
		items = []fleet.InboxItem{item}
	}
	return []step{{unlogged: true, take: func(context.Context) (fleet.Outcome, error) {
		var faults []error
		for _, item := range items {
			faults = append(faults, p.installer.NoteSeen(item.Node.ID(), item.ID))
		}
		return fleet.Outcome{Message: "dismissed " + humanize.Plural(len(items), "item")}, errors.Join(faults...)
	}}}, nil
}
